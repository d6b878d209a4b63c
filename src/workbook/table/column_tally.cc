#include "workbook/table/column_tally.h"

#include <algorithm>

#include "types/scalar_text.h"

namespace rowferry {
namespace {

CellColumn Only(CellColumn cells, KindSet kinds) {
  cells.kinds = cells.kinds - (cells.kinds - kinds);
  return cells;
}

bool AreAllZero(const CellColumn& cells, size_t rows, CellKind kind) {
  for (size_t row = 0; row < rows; ++row) {
    if (cells.kind[row] == kind && cells.payload[row] != 0) return false;
  }
  return true;
}

}  // namespace

Status ColumnTally::Add(const CellBlock& block, SheetView& view) {
  for (const CellColumn& cells : block.columns) {
    if (cells.position >= std::ssize(columns_)) break;
    Column& column = columns_[cells.position];
    KindSet zeros;
    for (const CellKind kind : {CellKind::kInteger, CellKind::kTime}) {
      if (cells.kinds.Has(kind) && !column.profile.kinds.Has(kind) &&
          AreAllZero(cells, block.rows.size(), kind)) {
        zeros.Add(kind);
      }
    }
    if (!zeros.empty()) column.zeros.Add(Only(cells, zeros), block);
    column.profile.Add(Only(cells, cells.kinds - zeros - text_kinds_), block);
    const KindSet texts = column.is_parsed ? kTextKinds : text_kinds_;
    if (cells.kinds.HasAny(texts)) ARROW_RETURN_NOT_OK(AddTextCells(cells, texts, block, view));
  }
  return Status::OK();
}

Status ColumnTally::AddTextCells(const CellColumn& cells, KindSet kinds, const CellBlock& block,
                                 SheetView& view) {
  has_text_cells_ = true;
  evidence_.resize(columns_.size());
  Column& column = columns_[cells.position];
  column.text_profile.Add(Only(cells, text_kinds_), block);
  if (!column.notation) column.notation = notations_.Of(column.name);
  for (size_t row = 0; row < block.rows.size(); ++row) {
    if (!kinds.Has(cells.kind[row])) continue;
    const std::string_view text = TrimValue(view.TextOf(cells[row], block));
    if (!text.empty()) evidence_[cells.position].AddField(text, *column.notation, block.rows[row]);
  }
  return Status::OK();
}

std::vector<ColumnProfile> ColumnTally::Profiles(int32_t first_column) const {
  std::vector<ColumnProfile> profiles;
  for (const Column& column : std::span(columns_).subspan(first_column)) {
    ColumnProfile& profile = profiles.emplace_back(column.profile);
    if (profile.kinds.HasAny(kDateKinds) && !profile.kinds.HasAny(kNumberKinds | kClockKinds))
      continue;
    profile.kinds = profile.kinds | column.zeros.kinds;
    for (size_t family = 0; family < kKindFamilies; ++family) {
      const int32_t row = column.zeros.first_rows[family];
      int32_t& first = profile.first_rows[family];
      if (row != 0 && (first == 0 || row < first)) first = row;
    }
  }
  return profiles;
}

Result<std::vector<TextCells>> ColumnTally::ResolveNotations(int32_t first_column,
                                                             const Place& place, char delimiter) {
  std::vector<TextCells> text_cells;
  if (!has_text_cells_) return text_cells;
  evidence_.resize(columns_.size());
  csv::InferredSchema inferred{.path = place.location, .delimiter = delimiter};
  std::vector<Notation> given;
  for (int32_t i = first_column; i < std::ssize(columns_); ++i) {
    // A cell that can mean only one thing is read either way, so one mark must not rule it out.
    if (columns_[i].is_parsed && evidence_[i].has_both_marks()) evidence_[i] = {};
    inferred.columns.emplace_back(std::move(evidence_[i])).SetPlace(place);
    inferred.names.push_back(columns_[i].name);
    given.push_back(columns_[i].notation.value_or(notations_.usual));
  }
  const std::vector<Notation> resolved = inferred.ResolveNotations(given, context_);
  for (size_t i = 0; i < resolved.size(); ++i) {
    WireWriter notation;
    csv::WriteResolved(resolved[i], notation);
    // These cells have only shown the notation. They still count as text.
    if (columns_[first_column + i].is_parsed) inferred.columns[i] = {};
    text_cells.push_back({columns_[first_column + i].text_profile, std::move(inferred.columns[i]),
                          notation.Finish()});
  }
  return text_cells;
}

}  // namespace rowferry
