#include "runtime/real_bytes.h"

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>

#include <algorithm>

namespace rowferry {
namespace {

using arrow::ArrayData;

int64_t BytesOfRows(const ArrayData& column, int64_t first, int64_t count);

bool HasValueAt(const ArrayData& column, int64_t row) {
  return !column.buffers[0] ||
         arrow::bit_util::GetBit(column.buffers[0]->data(), column.offset + row);
}

/// Weighs text, bytes or lists, whose rows lie one after the other.
template <typename Offset>
int64_t BytesByOffsets(const ArrayData& column, int64_t first, int64_t count) {
  const Offset* offsets = column.GetValues<Offset>(1) + first;
  const int64_t items = offsets[count] - offsets[0];
  return (count * int64_t{sizeof(Offset)}) +
         (column.child_data.empty() ? items
                                    : BytesOfRows(*column.child_data[0], offsets[0], items));
}

int64_t BytesOfTextViews(const ArrayData& column, int64_t first, int64_t count) {
  const auto* views = column.GetValues<arrow::BinaryViewType::c_type>(1);
  int64_t bytes = count * int64_t{sizeof *views};
  for (int64_t row = first; row < first + count; ++row) {
    if (HasValueAt(column, row) && !views[row].is_inline()) bytes += views[row].size();
  }
  return bytes;
}

template <typename Offset>
int64_t BytesOfListViews(const ArrayData& column, int64_t first, int64_t count) {
  int64_t bytes = 2 * count * int64_t{sizeof(Offset)};
  for (int64_t row = first; row < first + count; ++row) {
    if (!HasValueAt(column, row)) continue;
    bytes += BytesOfRows(*column.child_data[0], column.GetValues<Offset>(1)[row],
                         column.GetValues<Offset>(2)[row]);
  }
  return bytes;
}

template <typename Offset, typename Code>
int64_t BytesOfCodedTexts(const ArrayData& column, int64_t first, int64_t count) {
  const Code* codes = column.GetValues<Code>(1);
  const Offset* offsets = column.dictionary->GetValues<Offset>(1);
  int64_t bytes = count * int64_t{sizeof(int32_t)};
  for (int64_t row = first; row < first + count; ++row) {
    if (HasValueAt(column, row)) bytes += offsets[codes[row] + int64_t{1}] - offsets[codes[row]];
  }
  return bytes;
}

/// `Code` is unsigned. A valid code is never negative, so that serves signed codes too.
template <typename Code>
int64_t BytesOfCodes(const ArrayData& column, int64_t first, int64_t count) {
  const arrow::Type::type id = column.dictionary->type->id();
  if (arrow::is_binary_like(id)) return BytesOfCodedTexts<int32_t, Code>(column, first, count);
  if (arrow::is_large_binary_like(id)) {
    return BytesOfCodedTexts<int64_t, Code>(column, first, count);
  }
  int64_t bytes = count * int64_t{sizeof(Code)};
  for (int64_t row = first; row < first + count; ++row) {
    if (!HasValueAt(column, row)) continue;
    bytes += BytesOfRows(*column.dictionary, column.GetValues<Code>(1)[row], 1);
  }
  return bytes;
}

template <typename RunEnd>
int64_t BytesOfRuns(const ArrayData& column, int64_t first, int64_t count) {
  const ArrayData& runs = *column.child_data[0];
  const std::span<const RunEnd> ends(runs.GetValues<RunEnd>(1), runs.length);
  int64_t row = column.offset + first;
  const int64_t end = row + count;
  int64_t bytes = 0;
  for (auto run = std::ranges::upper_bound(ends, row); run != ends.end() && row < end; ++run) {
    const int64_t rows = std::min<int64_t>(*run, end) - row;
    bytes += rows * BytesOfRows(*column.child_data[1], run - ends.begin(), 1);
    row += rows;
  }
  return bytes;
}

int64_t BytesOfDenseUnion(const ArrayData& column, const arrow::UnionType& type, int64_t first,
                          int64_t count) {
  int64_t bytes = count * int64_t{1 + sizeof(int32_t)};
  for (int64_t row = first; row < first + count; ++row) {
    const int member = type.child_ids()[column.GetValues<int8_t>(1)[row]];
    bytes += BytesOfRows(*column.child_data[member], column.GetValues<int32_t>(2)[row], 1);
  }
  return bytes;
}

int64_t BytesOfValues(const ArrayData& column, const arrow::DataType& type, int64_t first,
                      int64_t count) {
  using arrow::Type;
  switch (type.id()) {
    case Type::NA:
      return 0;
    case Type::STRING:
    case Type::BINARY:
    case Type::LIST:
    case Type::MAP:
      return BytesByOffsets<int32_t>(column, first, count);
    case Type::LARGE_STRING:
    case Type::LARGE_BINARY:
    case Type::LARGE_LIST:
      return BytesByOffsets<int64_t>(column, first, count);
    case Type::STRING_VIEW:
    case Type::BINARY_VIEW:
      return BytesOfTextViews(column, first, count);
    case Type::LIST_VIEW:
      return BytesOfListViews<int32_t>(column, first, count);
    case Type::LARGE_LIST_VIEW:
      return BytesOfListViews<int64_t>(column, first, count);
    case Type::FIXED_SIZE_LIST: {
      const int64_t size = static_cast<const arrow::FixedSizeListType&>(type).list_size();
      return BytesOfRows(*column.child_data[0], (column.offset + first) * size, count * size);
    }
    case Type::STRUCT:
    case Type::SPARSE_UNION: {
      int64_t bytes = type.id() == Type::STRUCT ? 0 : count;
      for (const auto& member : column.child_data) {
        bytes += BytesOfRows(*member, column.offset + first, count);
      }
      return bytes;
    }
    case Type::DENSE_UNION:
      return BytesOfDenseUnion(column, static_cast<const arrow::UnionType&>(type), first, count);
    case Type::DICTIONARY: {
      const int width = type.byte_width();
      if (width == 1) return BytesOfCodes<uint8_t>(column, first, count);
      if (width == 2) return BytesOfCodes<uint16_t>(column, first, count);
      if (width == 4) return BytesOfCodes<uint32_t>(column, first, count);
      return BytesOfCodes<uint64_t>(column, first, count);
    }
    case Type::RUN_END_ENCODED: {
      const int width = column.child_data[0]->type->byte_width();
      if (width == 2) return BytesOfRuns<int16_t>(column, first, count);
      if (width == 4) return BytesOfRuns<int32_t>(column, first, count);
      return BytesOfRuns<int64_t>(column, first, count);
    }
    case Type::EXTENSION:
      return BytesOfValues(column, *static_cast<const arrow::ExtensionType&>(type).storage_type(),
                           first, count);
    default:
      return ((count * type.bit_width()) + 7) / 8;
  }
}

int64_t BytesOfRows(const ArrayData& column, int64_t first, int64_t count) {
  if (count == 0) return 0;
  // The bits for nulls always count, so that the weight does not depend on where the rows have
  // been.
  return ((count + 7) / 8) + BytesOfValues(column, *column.type, first, count);
}

int64_t BytesOfRows(const arrow::RecordBatch& rows, int64_t first, int64_t count) {
  int64_t bytes = 0;
  for (const auto& column : rows.column_data()) bytes += BytesOfRows(*column, first, count);
  return bytes;
}

}  // namespace

int64_t RealBytes(const ArrayData& column) { return BytesOfRows(column, 0, column.length); }

int64_t RealBytes(const arrow::RecordBatch& rows) { return BytesOfRows(rows, 0, rows.num_rows()); }

int64_t RowsWithin(const arrow::RecordBatch& rows, int64_t first, int64_t bytes) {
  const int64_t left = rows.num_rows() - first;
  int64_t taken = 0;
  // The step doubles until it is too long, and then halves.
  bool grows = true;
  for (int64_t step = 1; step > 0 && taken < left; step = grows ? step * 2 : step / 2) {
    const int64_t count = std::min(step, left - taken);
    if (const int64_t more = BytesOfRows(rows, first + taken, count); more <= bytes) {
      bytes -= more;
      taken += count;
    } else {
      grows = false;
    }
  }
  return std::max<int64_t>(taken, 1);
}

void AddRowBytes(const arrow::Array& column, std::span<int64_t> bytes) {
  const ArrayData& data = *column.data();
  if (arrow::is_primitive(column.type_id())) {
    const int64_t each = std::max(column.type()->byte_width(), 1);
    for (int64_t row = 0; row < data.length; ++row) bytes[row] += each;
    return;
  }
  for (int64_t row = 0; row < data.length; ++row) {
    bytes[row] += std::max<int64_t>(BytesOfValues(data, *data.type, row, 1), 1);
  }
}

}  // namespace rowferry
