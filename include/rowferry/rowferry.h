// The C++20 API. It lives in these headers and calls the C ABI, so it suits any compiler and any
// standard library. rowferry/arrow.h adds the types of Arrow C++.
//
//   rowferry::Copy("orders.xlsx", "orders.parquet", {{"sheet", "Q3"}});
//   for (const rowferry::Row& row : rowferry::ReadRows("orders.parquet")) std::cout << row["id"];
//
// A failure throws rowferry::Error. Each object is for one thread at a time, except that batches,
// rows and values never change and may be shared.

#pragma once

#include "rowferry/cells.h"
#include "rowferry/jobs.h"
#include "rowferry/reading.h"
