#include "reading.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <tuple>

#include "compat/settings.h"
#include "engine/registry.h"
#include "engine/table_stream.h"
#include "workbook/cell_lines.h"

namespace rowferry {
namespace {

// A few bytes can rightly repeat a cell a billion times, and that is no finding.
constexpr int64_t kMaxOutputBytes = 1 << 20;
constexpr int64_t kMaxRows = 1 << 16;

std::string PathOf(std::string_view content) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 ||
      pwrite(file, content.data(), content.size(), 0) != std::ssize(content)) {
    std::abort();
  }
  return fmt::format("/proc/self/fd/{}", file);
}

Status ReadTable(const std::string& path, const Settings& settings) {
  const auto context = MakeContext(settings, {}).ValueOrDie();
  ARROW_ASSIGN_OR_RAISE(const auto table, TableStream::Open({&path, 1}, *context));
  for (int64_t rows = 0; rows < kMaxRows;) {
    ARROW_ASSIGN_OR_RAISE(const auto batch, table->Next());
    if (!batch) break;
    // Some programs store durations as times of day, so a time beyond one day is kept.
    const Status valid = batch->ValidateFull();
    if (!valid.ok() && !valid.message().contains("is not within the acceptable range")) {
      valid.Abort();
    }
    rows += batch->num_rows();
  }
  nlohmann::ordered_json facts;
  return table->Describe(facts);
}

Status ReadCells(const std::string& path, const Settings& settings) {
  static const std::shared_ptr<arrow::Buffer> room = *arrow::AllocateBuffer(kMaxOutputBytes);
  arrow::io::FixedSizeBufferWriter out(room);
  return WriteCellLines(path, out, *MakeContext(settings, {}).ValueOrDie());
}

}  // namespace

void ReadEverything(std::string_view content) {
  const std::string path = PathOf(content);
  Settings settings{{"threads", "1"}, {"memory", "64MiB"}};
  const char* format = std::getenv("ROWFERRY_FUZZ_FORMAT");
  if (format == nullptr || std::string_view(format) == "workbook") {
    settings.emplace_back("max-part-size", "16MiB");
    std::ignore = ReadCells(path, settings);
    // The length picks the options, so that one input always takes one path.
    if (content.size() % 2 == 0) settings.emplace_back("all-sheets", "true");
    if (content.size() % 3 == 0) settings.emplace_back("fill-merged", "true");
  }
  if (format != nullptr) settings.emplace_back("from", format);
  std::ignore = ReadTable(path, settings);
}

}  // namespace rowferry
