#include "io/text/text_input.hpp"

#include <zlib.h>

#include "model/slurm/tres_parse.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"

using namespace sjp;
using namespace std::string_literals;

namespace {

std::string lines_of(TextInput input) {
  std::string lines;
  while (const auto line = input.next_line()) lines.append(*line).append("/");
  return lines;
}

std::string lines_of(const std::string& bytes, InputLimits limits = {}) {
  const test::TempDir folder;
  return lines_of(TextInput::open(folder.write("f", bytes), limits));
}

std::string gzipped(const std::string& text) {
  const test::TempDir folder;
  gzFile file = gzopen(folder.path("f").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return test::read_file(folder.path("f"));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(text_input)

BOOST_AUTO_TEST_CASE(any_line_end_and_encoding_gives_the_same_lines) {
  const std::string little = "o\0n\0e\0\r\0\n\0\xe9\0\x3d\xd8\x00\xde"s;
  const std::string big = "\0o\0n\0e\0\n\0\xe9\xd8\x3d\xde\x00"s;
  for (const std::string& bytes :
       {"one\né😀"s, "one\r\né😀\r\n"s, "one\ré😀\r"s, "\xef\xbb\xbfone\n\xef\xbb\xbfé😀\n"s,
        little, "\xff\xfe" + little, big, "\xfe\xff" + big, gzipped("\xff\xfe" + little),
        gzipped("one\né") + gzipped("😀\n")}) {
    BOOST_TEST(lines_of(bytes) == "one/é😀/", printable(bytes));
  }
}

BOOST_AUTO_TEST_CASE(lines_survive_a_source_that_trickles) {
  const std::string bytes = std::string(200'000, 'a') + "\r\nb\n";
  const auto source = [&bytes, at = std::size_t{0}](char* buffer, std::size_t /*size*/) mutable {
    return at < bytes.size() ? bytes.copy(buffer, 1, at++) : 0;
  };
  BOOST_TEST((lines_of(TextInput("f", source)) == std::string(200'000, 'a') + "/b/"));
}

BOOST_AUTO_TEST_CASE(stray_bytes_do_not_make_text_binary) {
  BOOST_TEST(lines_of("caf\xe9\n") == "caf\xe9/");
  BOOST_TEST(lines_of("one\nt\0o\n"s) == "one/t\0o/"s);
}

BOOST_AUTO_TEST_CASE(a_surrogate_pair_may_lie_across_two_blocks) {
  std::string bytes = "\xff\xfe";
  std::string text;
  for (int count = 0; count < 50'000; ++count) {
    bytes += "\x3d\xd8\x00\xde"s;
    text += "😀";
  }
  BOOST_TEST((lines_of(bytes) == text + "/"));
}

BOOST_AUTO_TEST_CASE(damaged_and_foreign_files_are_refused) {
  std::string packed = gzipped("one\ntwo\n");
  SJP_REFUSES(lines_of(packed.substr(0, packed.size() - 4)), "/f: the gzip data is cut short");
  SJP_REFUSES(lines_of(packed + std::string(100, 'a')), "corrupt");
  packed[packed.size() - 6] ^= 1;
  SJP_REFUSES(lines_of(packed), "corrupt");
  // A zip archive, UTF-32, and UTF-16 with half of a pair.
  for (const std::string& bytes : {"PK\3\4\x14\0"s, "\xff\xfe\0\0o\0\0\0"s, "\xff\xfe\x3d\xd8o\0"s})
    SJP_REFUSES(lines_of(bytes), "not text in UTF-8 or UTF-16: unpack it, or save it as");
  SJP_REFUSES(TextInput::open("/no/such/file"), "cannot read /no/such/file: No such file");
  SJP_REFUSES(lines_of(TextInput::open("/")), "Is a directory");
}

BOOST_AUTO_TEST_CASE(each_limit_stops_an_endless_input) {
  const auto endless = [](char byte, InputLimits limits) {
    const auto source = [byte](char* buffer, std::size_t size) {
      std::fill_n(buffer, size, byte);
      return size;
    };
    return lines_of(TextInput("f", source, limits));
  };
  SJP_REFUSES(endless('a', {}), "f:1: the line is longer than the limit of 4,194,304 bytes");
  SJP_REFUSES(endless('\n', {.lines = 1000}), "more than the limit of 1,000 lines");
  SJP_REFUSES(lines_of(gzipped(std::string(3 << 20, 'a')), {.unpacked_bytes = 1 << 20}),
              "larger than the limit of 1 MB, unpacked");
}

BOOST_AUTO_TEST_CASE(a_trace_may_not_pass_64_gb) {
  const auto endless = [](char*, std::size_t size) { return size; };
  TextInput input("f", endless);
  const auto read_all = [&input] {
    while (!input.next_block().empty()) {
    }
  };
  SJP_REFUSES(read_all(), "larger than the limit of 65,536 MB, unpacked");
}

BOOST_AUTO_TEST_CASE(amounts_count_in_powers_of_1024) {
  BOOST_TEST(parse_count("1.5K").value_or(-1) == 1536);
  BOOST_TEST(parse_count("0.00K").value_or(-1) == 0);
  for (const char* text : {"", "1.5", "1.000", "-1", "inf", "nan", "1e30", "K"})
    BOOST_TEST(!parse_count(text), text);
  const std::vector<std::pair<const char*, std::int64_t>> sizes = {
      {"4000", 4000},     {"1.50G", 1536}, {"2T", 2097152},
      {"2252800K", 2200}, {"1K", 1},       {"4 GB", 4096}};
  for (const auto& [text, mb] : sizes) BOOST_TEST(parse_size_mb(text).value_or(-1) == mb, text);
}

BOOST_AUTO_TEST_SUITE_END()
