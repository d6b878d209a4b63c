#pragma once

#include <Python.h>

#include <memory>

#include "reader.h"

namespace rowferry::python {

/// A capsule named "arrow_array_stream", or null with a Python exception set.
///
/// Some consumers take one capsule for the schema and another for the rows, so there may be
/// several. The first to ask for rows gets them all, and the others get an error.
PyObject* ExportStream(std::shared_ptr<Reader> reader);

}  // namespace rowferry::python
