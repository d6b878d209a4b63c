#pragma once

#include <arrow/io/type_fwd.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/context.h"
#include "storage/base/input_file.h"

namespace rowferry {

struct TextPosition {
  int64_t offset = 0;  ///< Counts the bytes of the text, once it is UTF-8.
  int64_t line = 1;
};

/// Whole rows of a text file, which one task can read without any others.
struct TextBlock {
  /// This many line feeds follow the text, so that a scanner may read past its end.
  static constexpr size_t kPadding = 64;

  std::string bytes;  ///< The bytes include the padding.
  size_t start = 0;
  int64_t line = 1;  ///< Is the number of the line at `start`.
  bool is_last = false;
  TextPosition end;  ///< Only TextBlockReader::Next sets it.

  static TextBlock Of(std::string_view text, int64_t line);

  /// What has not been read yet.
  [[nodiscard]] std::string_view text() const {
    return std::string_view(bytes).substr(start, bytes.size() - kPadding - start);
  }
  /// Fails with the line of the first byte that is not UTF-8.
  [[nodiscard]] Status CheckUtf8(std::string_view remedy) const;
};

/// Returns the size of the whole rows at the start of an incomplete text, or 0 if there are none.
using RowCutter = std::function<size_t(std::string_view)>;

/// A line ends with LF, CR LF or CR.
int64_t CountLineEnds(std::string_view text);
/// The RowCutter for rows that are lines.
size_t CutAfterLastLine(std::string_view text);

/// One very long row may take much of the memory. While this object lives, a reader on its thread
/// that meets such a row waits until no other LongRowTurn has met one.
class LongRowTurn {
 public:
  LongRowTurn();
  ~LongRowTurn();
  LongRowTurn(const LongRowTurn&) = delete;
  LongRowTurn& operator=(const LongRowTurn&) = delete;

  /// Does nothing on a thread without a LongRowTurn.
  static void Await();

 private:
  LongRowTurn* outer_;
  std::unique_lock<std::recursive_mutex> lock_;
};

/// Reads a file as UTF-8, without its byte order mark and DOS's end-of-file mark, and cuts it into
/// blocks.
class TextBlockReader {
 public:
  /// This many bytes at the end of a file always lie in its last block, whatever the blocks' size.
  static constexpr size_t kMinTail = 256;

  /// `stream` must be UTF-8 without a byte order mark.
  TextBlockReader(std::shared_ptr<arrow::io::InputStream> stream, std::string path,
                  Context& context);

  /// An empty `encoding` is UTF-8, or what a byte order mark says.
  static Result<std::unique_ptr<TextBlockReader>> Open(InputFile& file, const std::string& encoding,
                                                       Context& context);

  /// Returns at least the next `size` bytes without consuming them, unless the file ends first.
  Result<std::string_view> Peek(size_t size);
  /// Drops bytes that Peek has shown.
  void Skip(size_t size);
  Status SkipToLine(int64_t line);
  /// Moves ahead to the end of a block that an earlier reader of this file gave, but not its last.
  Status SkipTo(TextPosition position);
  [[nodiscard]] int64_t line() const { return line_; }
  [[nodiscard]] TextPosition position() const { return {.offset = offset_, .line = line_}; }

  /// The last block may be empty.
  Result<TextBlock> Next(const RowCutter& cut);
  /// The next block, of about `size` bytes, without consuming it.
  Result<TextBlock> PeekBlock(size_t size, const RowCutter& cut);

  /// How many blocks to work on at once, when `files` files share the memory.
  [[nodiscard]] size_t BlocksInFlight(size_t files) const;
  [[nodiscard]] size_t block_size() const { return block_size_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  Status Fill(size_t size);
  /// The size of the next block.
  Result<size_t> Measure(size_t size, const RowCutter& cut);

  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string path_;
  Context& context_;
  size_t block_size_;
  std::string pending_;
  int64_t offset_ = 0;
  int64_t line_ = 1;
  bool drained_ = false;
};

/// Limits the blocks that are worked on at once. A block with a very long row counts as many.
class BlockWindow {
 public:
  BlockWindow(size_t blocks, size_t block_size) : room_(blocks), block_size_(block_size) {}

  [[nodiscard]] bool has_room() const { return used_ < room_; }
  void Push(size_t bytes) {
    used_ += weights_.emplace_back(std::max<size_t>(bytes / block_size_, 1));
  }
  void Pop() {
    used_ -= weights_.front();
    weights_.pop_front();
  }

 private:
  size_t room_;
  size_t block_size_;
  size_t used_ = 0;
  std::deque<size_t> weights_;
};

/// Calls `work` on all blocks in parallel, and `merge` on the outcomes in the order of the file.
/// With `is_done`, it takes one block at a time until that returns true.
template <typename Outcome>
Status ForEachBlock(TextBlockReader& reader, const RowCutter& cut, size_t files, Context& context,
                    const std::function<Result<Outcome>(const TextBlock&)>& work,
                    const std::function<Status(Outcome)>& merge,
                    const std::function<bool()>& is_done = {}) {
  BlockWindow window(is_done ? 1 : reader.BlocksInFlight(files), reader.block_size());
  TaskQueue<Result<Outcome>> tasks(context.pool());
  for (bool more = true; more || !tasks.empty();) {
    if (more && window.has_room()) {
      if (is_done && is_done()) break;
      Result<TextBlock> block = reader.Next(cut);
      window.Push(block.ok() ? block->bytes.size() : 0);
      more = block.ok() && !block->is_last;
      // A failure to read is queued like a block, so that the first fault in the file is the one
      // reported.
      tasks.Push([&work, block = std::move(block)]() -> Result<Outcome> {
        ARROW_RETURN_NOT_OK(block);
        return work(*block);
      });
    } else {
      ARROW_ASSIGN_OR_RAISE(Outcome outcome, tasks.Pop());
      window.Pop();
      ARROW_RETURN_NOT_OK(merge(std::move(outcome)));
    }
  }
  return Status::OK();
}

}  // namespace rowferry
