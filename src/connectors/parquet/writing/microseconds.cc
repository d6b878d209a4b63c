#include "connectors/parquet/writing/microseconds.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

namespace rowferry {
namespace {

using DataPointer = std::shared_ptr<arrow::ArrayData>;

Status CutValues(arrow::ArrayData& data, CutColumn& cut) {
  constexpr int64_t kNanosPerMicro = 1000;
  ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                        arrow::AllocateBuffer((data.offset + data.length) * 8));
  const auto* nanos = data.GetValues<int64_t>(1);
  int64_t* micros = buffer->mutable_data_as<int64_t>() + data.offset;
  for (int64_t row = 0; row < data.length; ++row) {
    const int64_t rest = nanos[row] % kNanosPerMicro;
    micros[row] = (nanos[row] / kNanosPerMicro) - (rest < 0 ? 1 : 0);
    if (rest != 0 && data.IsValid(row) && cut.changed++ == 0) cut.first_row = row;
  }
  data.buffers[1] = std::move(buffer);
  return Status::OK();
}

Status Cut(DataPointer& data, CutColumn& cut) {
  auto type = InMicroseconds(data->type);
  if (type == data->type) return Status::OK();
  data = data->Copy();
  data->type = std::move(type);
  if (data->type->id() == arrow::Type::TIMESTAMP) return CutValues(*data, cut);
  if (data->dictionary) ARROW_RETURN_NOT_OK(Cut(data->dictionary, cut));
  for (DataPointer& child : data->child_data) ARROW_RETURN_NOT_OK(Cut(child, cut));
  cut.first_row = -1;
  return Status::OK();
}

}  // namespace

std::shared_ptr<arrow::DataType> WithFields(const std::shared_ptr<arrow::DataType>& type,
                                            const arrow::FieldVector& fields) {
  switch (type->id()) {
    case arrow::Type::STRUCT:
      return arrow::struct_(fields);
    case arrow::Type::LIST:
      return arrow::list(fields.front());
    case arrow::Type::LARGE_LIST:
      return arrow::large_list(fields.front());
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(
          fields.front(), static_cast<const arrow::FixedSizeListType&>(*type).list_size());
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(
          fields.front(), static_cast<const arrow::MapType&>(*type).keys_sorted());
    default:
      return type;
  }
}

std::shared_ptr<arrow::DataType> InMicroseconds(const std::shared_ptr<arrow::DataType>& type) {
  if (type->id() == arrow::Type::TIMESTAMP) {
    const auto& timestamp = static_cast<const arrow::TimestampType&>(*type);
    if (timestamp.unit() != arrow::TimeUnit::NANO) return type;
    return arrow::timestamp(arrow::TimeUnit::MICRO, timestamp.timezone());
  }
  if (type->id() == arrow::Type::DICTIONARY) {
    const auto& coded = static_cast<const arrow::DictionaryType&>(*type);
    const auto values = InMicroseconds(coded.value_type());
    if (values == coded.value_type()) return type;
    return arrow::dictionary(coded.index_type(), values, coded.ordered());
  }
  arrow::FieldVector fields = type->fields();
  for (auto& field : fields) {
    if (auto cut = InMicroseconds(field->type()); cut != field->type())
      field = field->WithType(cut);
  }
  return fields == type->fields() ? type : WithFields(type, fields);
}

Result<CutColumn> CutToMicroseconds(const std::shared_ptr<arrow::Array>& column) {
  // A slice shares its children with other slices; a copy has only its own.
  ARROW_ASSIGN_OR_RAISE(const auto own, arrow::Concatenate({column}));
  DataPointer data = own->data();
  CutColumn cut;
  ARROW_RETURN_NOT_OK(Cut(data, cut));
  cut.values = arrow::MakeArray(data);
  return cut;
}

}  // namespace rowferry
