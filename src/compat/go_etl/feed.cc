#include "compat/go_etl/feed.h"

namespace rowferry::go_etl {

Feed::~Feed() {
  writer_.reset();
  if (opened_.sink) opened_.sink->Abort();
}

Status Feed::Open(const std::string& location) {
  return OpenSink(location, context_).Value(&opened_);
}

Status Feed::Start(const TableInfo& table) {
  ARROW_ASSIGN_OR_RAISE(std::string state, opened_.sink->Prepare(table));
  return opened_.sink
      ->OpenWriter({.schema = table.schema,
                    .state = std::move(state),
                    .memory_bytes = context_.memory().sink_share()})
      .Value(&writer_);
}

Status Feed::Write(const Batch& batch) {
  for (const RejectedRow& row : batch.rejected) ARROW_RETURN_NOT_OK(context_.Reject(row));
  return writer_->Write(batch);
}

Status Feed::Finish() {
  ARROW_ASSIGN_OR_RAISE(receipt_, writer_->Finish());
  writer_.reset();
  return Status::OK();
}

Status Feed::Commit() {
  ARROW_RETURN_NOT_OK(opened_.sink->Commit({&receipt_, 1}));
  opened_.sink.reset();
  return Status::OK();
}

}  // namespace rowferry::go_etl
