#pragma once

#include "io/journal/owned_file.hpp"
#include "model/settings/settings.hpp"

namespace sjp {

/// `state_dir` and the journal, held against any other sjpd. The folder also keeps what sjpctl has
/// ordered, so that a crash and a restart cannot undo a pause or a change of mode.
class StateFolder {
 public:
  /// A demo's folder, which may lie under /tmp, must be this user's own. Its journal is emptied,
  /// since each demo has a calendar of its own.
  StateFolder(const GeneralSettings& general, bool is_demo);

  [[nodiscard]] std::string table_path() const { return path_ + "/table"; }

  [[nodiscard]] bool paused() const;
  void keep_paused(bool paused) const;
  [[nodiscard]] std::optional<Mode> mode() const;
  void keep_mode(std::optional<Mode> mode) const;

 private:
  [[nodiscard]] std::string mode_path(Mode mode) const;

  std::string path_;
  std::optional<OwnedFile> lock_;
  std::optional<OwnedFile> journal_lock_;
};

}  // namespace sjp
