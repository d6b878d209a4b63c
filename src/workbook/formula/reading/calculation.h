#pragma once

#include "workbook/formula/calculator.h"
#include "workbook/formula/reading/links.h"
#include "workbook/formula/reading/sheet_loader.h"

namespace rowferry::formula {

/// By --locale, and with the present time in --timezone.
Result<Settings> SettingsOf(DateSystem date_system, const Context& context);

/// A workbook that is being read, as a book to calculate. Its sheets have the same numbers.
class Calculation {
 public:
  struct Request {
    std::string path;
    Due due = Due::kUncalculated;
    LinkPolicy links;
    Settings settings;
    std::function<Status(const Fault&)> on_fault;
  };

  /// `workbook` must outlive it.
  static Result<std::unique_ptr<Calculation>> Make(Workbook& workbook, Request request,
                                                   Context& context);

  [[nodiscard]] Book& book() { return book_; }
  [[nodiscard]] Calculator& calculator() { return calculator_; }

 private:
  Calculation(int32_t sheet_columns, std::vector<WorkbookLink> links, Request request,
              Context& context);

  Meter meter_;
  Book book_;
  Links links_;
  Calculator calculator_;
};

}  // namespace rowferry::formula
