#include "connectors/hbdump/dump_text.h"

#include <simdjson.h>
#include <simdutf.h>

#include <algorithm>

#include "connectors/hbdump/plain_bytes.h"
#include "core/text.h"
#include "wide_rows/names.h"

namespace rowferry::hbdump {
namespace {

/// Decodes a string as hbdump writes them, and tells whether it was one.
bool DecodeCanonical(std::string_view raw, std::string& out) {
  constexpr std::string_view kEscape = R"(\\x)";
  while (true) {
    const size_t plain = PlainPrefix(raw);
    out += raw.substr(0, plain);
    raw.remove_prefix(plain);
    if (!raw.starts_with(kEscape)) return raw.empty();
    const std::optional<char> byte = wide::HexByte(raw.substr(kEscape.size()));
    if (!byte) return false;
    out += *byte;
    raw.remove_prefix(kEscape.size() + 2);
  }
}

Result<std::string> DecodeJson(std::string_view raw) {
  thread_local simdjson::dom::parser parser;
  std::string_view text;
  const simdjson::error_code error = parser.parse(fmt::format("\"{}\"", raw)).get(text);
  if (error == simdjson::SUCCESS) return std::string(text);
  if (error == simdjson::UTF8_ERROR) {
    return DataError("{} is not UTF-8", Quoted(raw)).Remedy("save the file as UTF-8");
  }
  const char* fault =
      error == simdjson::UNESCAPED_CHARS ? "a raw control character" : "a bad escape";
  return DataError("the string {} has {}", Quoted(raw), fault)
      .Remedy(R"(a byte is written with two backslashes, as in \\x0A)");
}

}  // namespace

Status DecodeString(std::string_view raw, bool latin1, std::string& out) {
  const size_t start = out.size();
  if (DecodeCanonical(raw, out)) return Status::OK();
  out.resize(start);
  ARROW_ASSIGN_OR_RAISE(std::string text, DecodeJson(raw));
  if (latin1) {
    std::string narrow(text.size(), '\0');
    narrow.resize(simdutf::convert_utf8_to_latin1(text.data(), text.size(), narrow.data()));
    if (narrow.empty()) return DataError("{} has a character that Latin-1 lacks", Quoted(text));
    text = std::move(narrow);
  }
  const std::optional<std::string> bytes = wide::Unescape(text);
  if (!bytes) {
    return DataError("in {}, \\x is not followed by two hex digits", Quoted(raw))
        .Remedy(R"(write a backslash that stands before an x as \\x5C)");
  }
  out += *bytes;
  return Status::OK();
}

bool IsLiteral(std::string_view text) {
  if (text == "true" || text == "false") return true;
  const auto skip = [&](std::string_view any_of) {
    const bool found = !text.empty() && any_of.contains(text.front());
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto skip_digits = [&] {
    const size_t count = std::min(text.size(), text.find_first_not_of("0123456789"));
    text.remove_prefix(count);
    return count > 0;
  };
  skip("-");
  if (!skip("0") && !skip_digits()) return false;
  if (skip(".") && !skip_digits()) return false;
  if (!skip("eE")) return text.empty();
  skip("+-");
  return skip_digits() && text.empty();
}

}  // namespace rowferry::hbdump
