#include "connectors/elasticsearch/read/page_store.h"

#include <arrow/array/array_base.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include "core/wire.h"

namespace rowferry::elasticsearch {
namespace {

Result<std::shared_ptr<arrow::Buffer>> Pack(const Page& page, int64_t bytes) {
  WireWriter misfits;
  misfits.Integer(std::ssize(page.misfits));
  for (const Misfit& misfit : page.misfits) {
    misfits.Integer(misfit.row)
        .Text(misfit.path)
        .Text(misfit.json)
        .Text(misfit.cause)
        .Text(misfit.remedy);
  }
  // The name of the only column carries the misfits.
  const auto schema = arrow::schema({arrow::field(misfits.Finish(), page.hits->type())});
  ARROW_ASSIGN_OR_RAISE(const auto out, arrow::io::BufferOutputStream::Create(bytes + (bytes / 8)));
  ARROW_ASSIGN_OR_RAISE(const auto writer, arrow::ipc::MakeStreamWriter(out, schema));
  ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(
      *arrow::RecordBatch::Make(schema, page.hits->length(), {page.hits})));
  return out->Finish();
}

Result<Page> Unpack(std::shared_ptr<arrow::Buffer> bytes) {
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        arrow::ipc::RecordBatchStreamReader::Open(
                            std::make_shared<arrow::io::BufferReader>(std::move(bytes))));
  ARROW_ASSIGN_OR_RAISE(const auto rows, reader->Next());
  WireReader in(rows->column_name(0));
  Page page{.hits = rows->column(0), .misfits = std::vector<Misfit>(in.Count())};
  for (Misfit& misfit : page.misfits)
    misfit = {in.Integer(), in.Text(), in.Text(), in.Text(), in.Text()};
  ARROW_RETURN_NOT_OK(in.Finish());
  return page;
}

}  // namespace

Status PageStore::Add(size_t slice, Page page) {
  const int64_t bytes = arrow::util::TotalBufferSize(*page.hits);
  // The file is mostly in the system's cache, so keeping more would gain little.
  if (page.misfits.empty() && kept_.TryGrow(bytes, context_.memory().source_share() / 8)) {
    slices_[slice].push_back({.page = std::move(page)});
    return Status::OK();
  }
  if (!file_) {
    ARROW_ASSIGN_OR_RAISE(file_, SpillFile::Create(context_.temp_dir()));
  }
  ARROW_ASSIGN_OR_RAISE(const auto packed, Pack(page, bytes));
  slices_[slice].push_back({.offset = file_->size(), .bytes = packed->size()});
  return file_->Append(std::string_view(*packed));
}

Result<Page> PageStore::Get(size_t slice, size_t position) const {
  const Entry& entry = slices_[slice][position];
  if (entry.page.hits) return entry.page;
  ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> bytes, arrow::AllocateBuffer(entry.bytes));
  ARROW_RETURN_NOT_OK(file_->ReadAt(entry.offset, bytes->mutable_span_as<char>()));
  return Unpack(std::move(bytes));
}

}  // namespace rowferry::elasticsearch
