#pragma once

#include <Python.h>

#include "rowferry/batch.h"

namespace rowferry::python {

/// A list with a tuple for each of those rows, or null with a Python exception set.
PyObject* RowsAsTuples(const Batch& batch, int64_t start, int64_t end);

}  // namespace rowferry::python
