// usage: c_api_test SCRATCH_FILE.csv

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rowferry/c_api.h"

#define CHECK(condition) Check((condition), #condition, __LINE__)

static const char* path;

static void Check(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: false: %s\n", line, condition);
  exit(1);
}

static int Equal(const char* text, const char* expected) {
  return text != NULL && strcmp(text, expected) == 0;
}

static RowferryRun* RunOn(const char* csv) {
  FILE* file = fopen(path, "w");
  CHECK(file != NULL && fputs(csv, file) >= 0 && fclose(file) == 0);
  return rowferry_run_new();
}

static void BatchesOutliveTheStreamWhichOutlivesTheRun(void) {
  RowferryRun* run = RunOn("\"a,\"\"b\"\"\",c\n7,x\n8,y\n9,z\n");
  struct ArrowArrayStream stream;
  struct ArrowSchema schema;
  struct ArrowArray batch;
  struct ArrowArray end;
  CHECK(rowferry_run_add_item(run, "columns", "a,\"b\"") == 0);
  CHECK(rowferry_run_set_option(run, "limit", "2") == 0);
  CHECK(rowferry_run_scan(run, &path, 1, &stream) == 0);
  CHECK(rowferry_run_error(run, "message") == NULL);
  rowferry_run_free(run);

  CHECK(stream.get_schema(&stream, &schema) == 0);
  CHECK(stream.get_next(&stream, &batch) == 0);
  CHECK(stream.get_next(&stream, &end) == 0 && end.release == NULL);
  stream.release(&stream);
  CHECK(stream.release == NULL);

  CHECK(schema.n_children == 1 && Equal(schema.children[0]->name, "a,\"b\""));
  CHECK(Equal(schema.children[0]->format, "l") && batch.length == 2);
  const int64_t* values = batch.children[0]->buffers[1];
  values += batch.children[0]->offset;
  CHECK(values[0] == 7 && values[1] == 8);
  batch.release(&batch);
  schema.release(&schema);
}

static void AWrongCallIsAUsageError(void) {
  RowferryRun* run = RunOn("a\n1\n");
  struct ArrowArrayStream stream;
  CHECK(rowferry_run_add_item(run, "limit", "1") == EINVAL);
  CHECK(rowferry_run_set_option(run, "colums", "a") == 0);
  CHECK(rowferry_run_scan(run, &path, 1, &stream) == EINVAL && stream.release == NULL);
  CHECK(Equal(rowferry_run_error(run, "kind"), "usage"));
  CHECK(strstr(rowferry_run_error(run, "remedy"), "columns") != NULL);
  CHECK(rowferry_run_error(run, "cell") == NULL && rowferry_run_error(run, "other") == NULL);

  CHECK(rowferry_run_scan(run, &path, 1, &stream) == EINVAL);
  CHECK(Equal(rowferry_run_error(run, "cause"), "a run does only one job"));
  rowferry_run_free(run);
}

static void AFailureOfTheStreamHasItsPlaceAndStays(void) {
  RowferryRun* run = RunOn("a,b\n1,2\nx,3\n");
  struct ArrowArrayStream stream;
  struct ArrowArray batch;
  CHECK(rowferry_run_set_option(run, "type", "*=int64") == 0);
  CHECK(rowferry_run_scan(run, &path, 1, &stream) == 0);
  CHECK(stream.get_next(&stream, &batch) == EINVAL);
  CHECK(stream.get_next(&stream, &batch) == EINVAL);
  CHECK(Equal(stream.get_last_error(&stream), rowferry_run_error(run, "message")));
  stream.release(&stream);
  CHECK(Equal(rowferry_run_error(run, "kind"), "data"));
  CHECK(Equal(rowferry_run_error(run, "location"), path));
  CHECK(Equal(rowferry_run_error(run, "row"), "3"));
  CHECK(Equal(rowferry_run_error(run, "column"), "a"));
  rowferry_run_free(run);
}

static void CancellingEndsTheStream(void) {
  RowferryRun* run = RunOn("a\n1\n");
  struct ArrowArrayStream stream;
  struct ArrowArray batch;
  CHECK(rowferry_run_scan(run, &path, 1, &stream) == 0);
  rowferry_run_cancel(run);
  CHECK(stream.get_next(&stream, &batch) == ECANCELED);
  CHECK(Equal(rowferry_run_error(run, "kind"), "cancelled"));
  stream.release(&stream);
  rowferry_run_free(run);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  path = argv[1];
  CHECK(rowferry_abi_version() == ROWFERRY_ABI_VERSION);
  BatchesOutliveTheStreamWhichOutlivesTheRun();
  AWrongCallIsAUsageError();
  AFailureOfTheStreamHasItsPlaceAndStays();
  CancellingEndsTheStream();
  rowferry_run_free(NULL);
  return 0;
}
