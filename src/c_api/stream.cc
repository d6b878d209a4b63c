#include "c_api/stream.h"

#include <arrow/c/bridge.h>

namespace rowferry::c_api {
namespace {

// Each member outlives those below it.
struct Stream {
  std::shared_ptr<RunState> state;
  std::unique_ptr<Context> context;
  std::unique_ptr<TableStream> table;
  int failure = 0;
};

Stream& Inside(ArrowArrayStream* stream) { return *static_cast<Stream*>(stream->private_data); }

int GetSchema(ArrowArrayStream* self, ArrowSchema* out) {
  const Stream& stream = Inside(self);
  return stream.state->Attempt([&] { return arrow::ExportSchema(*stream.table->schema(), out); });
}

Status ExportNext(Stream& stream, ArrowArray* out) {
  ARROW_RETURN_NOT_OK(stream.context->CheckCancelled());
  ARROW_ASSIGN_OR_RAISE(const auto batch, stream.table->Next());
  if (batch) return arrow::ExportRecordBatch(*batch, out);
  *out = {};
  return Status::OK();
}

int GetNext(ArrowArrayStream* self, ArrowArray* out) {
  Stream& stream = Inside(self);
  // A caller that asks again must not get the rows after the gap.
  if (stream.failure == 0) {
    stream.failure = stream.state->Attempt([&] { return ExportNext(stream, out); });
  }
  return stream.failure;
}

const char* GetLastError(ArrowArrayStream* self) {
  return Inside(self).state->ErrorPart("message");
}

void Release(ArrowArrayStream* self) {
  const std::unique_ptr<Stream> stream(&Inside(self));
  self->release = nullptr;
}

}  // namespace

void ExportStream(std::shared_ptr<RunState> state, std::unique_ptr<Context> context,
                  std::unique_ptr<TableStream> table, ArrowArrayStream* out) {
  *out = {.get_schema = GetSchema,
          .get_next = GetNext,
          .get_last_error = GetLastError,
          .release = Release,
          .private_data = new Stream{std::move(state), std::move(context), std::move(table)}};
}

}  // namespace rowferry::c_api
