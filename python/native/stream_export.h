#pragma once

#include <Python.h>

#include <memory>

#include "run.h"

namespace rowferry::python {

inline constexpr const char* kStreamCapsule = "arrow_array_stream";

// Both return such a capsule, or null with a Python exception set.

PyObject* ExportStream(Table table);
/// Some consumers take one capsule for the schema and another for the rows, so there may be
/// several. The first to ask for rows gets them all, and the others get an error.
PyObject* ExportStream(std::shared_ptr<Run> run);

}  // namespace rowferry::python
