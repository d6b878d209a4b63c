#pragma once

#include <memory>
#include <string>
#include <vector>

#include "workbook/formula/book.h"
#include "workbook/workbook.h"

namespace rowferry::formula {

/// Whether the options ask for linked workbooks to be opened.
bool FollowsLinks(const Options& options);

/// Gives a book the cells of the workbooks that it links to, when they are first needed: the stored
/// ones, or under --links those of the files. It must outlive the book's use.
class Links {
 public:
  /// `path` is that of the linking workbook. Unless `may_open`, no file is opened.
  Links(Book& book, std::vector<WorkbookLink> links, std::string path, bool may_open,
        Context& context);

 private:
  struct Opened {
    std::shared_ptr<InputFile> file;
    std::unique_ptr<Workbook> workbook;
  };

  Status Load(int32_t scope);
  Result<std::string> Folder() const;
  Status AddFile(std::shared_ptr<InputFile> file, int32_t scope);
  void AddStored(int32_t scope);

  Book& book_;
  std::vector<WorkbookLink> links_;
  std::string path_;
  bool may_open_;
  Context& context_;
  std::vector<Opened> opened_;
};

}  // namespace rowferry::formula
