#include "apps/sjpd/daemon/state_folder.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "model/util/error.hpp"

namespace sjp {
namespace {

constexpr std::array modes = {Mode::observe, Mode::advise, Mode::enforce};

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

/// An empty file needs no space, and so can be made on a full disk.
void set_flag(const std::string& path, bool on) {
  if (on) {
    const OwnedFile flag(path, 0644);
  } else {
    unlink(path.c_str());
  }
}

bool is_held_by_another(const OwnedFile& lock) {
  return flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

StateFolder::StateFolder(const GeneralSettings& general, bool is_demo) : path_(general.state_dir) {
  if (is_demo) {
    mkdir(path_.c_str(), 0700);
    struct stat folder{};
    if (lstat(path_.c_str(), &folder) == 0 && folder.st_uid != geteuid()) {
      throw Error(path_ + " belongs to another user; name another folder with --state-dir");
    }
  }
  if (is_held_by_another(lock_.emplace(path_ + "/sjpd.lock", 0600))) {
    throw Error("another sjpd runs on " + path_ + "; use sjpctl, or another --state-dir");
  }
  if (is_held_by_another(journal_lock_.emplace(general.database + ".lock", 0600))) {
    throw Error("another sjpd writes " + general.database + "; give each its own general.database");
  }
  if (!is_demo) return;
  for (const char* const part : {"", "-wal", "-shm"}) unlink((general.database + part).c_str());
  keep_paused(false);
}

bool StateFolder::paused() const { return exists(path_ + "/paused"); }

void StateFolder::keep_paused(bool paused) const { set_flag(path_ + "/paused", paused); }

std::string StateFolder::mode_path(Mode mode) const {
  return path_ + "/mode." + std::string(to_string(mode));
}

std::optional<Mode> StateFolder::mode() const {
  for (const Mode mode : modes) {
    if (exists(mode_path(mode))) return mode;
  }
  return std::nullopt;
}

void StateFolder::keep_mode(std::optional<Mode> mode) const {
  for (const Mode each : modes) set_flag(mode_path(each), each == mode);
}

}  // namespace sjp
