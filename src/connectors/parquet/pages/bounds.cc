#include "connectors/parquet/pages/bounds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "connectors/parquet/pages/scratch.h"
#include "core/bytes.h"

namespace rowferry {

template <typename Number>
void Bounds::See(std::string_view plain) {
  using Limits = std::numeric_limits<Number>;
  constexpr size_t kLanes = 4;
  std::array<Number, kLanes> lows{};
  std::array<Number, kLanes> highs{};
  lows.fill(Limits::has_infinity ? Limits::infinity() : Limits::max());
  highs.fill(Limits::has_infinity ? -Limits::infinity() : Limits::min());
  if (range_) {
    lows[0] = Load<Number>(range_->least.data());
    highs[0] = Load<Number>(range_->greatest.data());
  }
  int64_t nans = 0;
  // In this order of arguments, NaN never replaces a bound.
  const auto see = [&](size_t lane) {
    const auto value = Load<Number>(plain.data() + (lane * sizeof(Number)));
    lows[lane] = std::min(lows[lane], value);
    highs[lane] = std::max(highs[lane], value);
    if constexpr (Limits::has_quiet_NaN) nans += std::isnan(value) ? 1 : 0;
  };
  for (; plain.size() >= kLanes * sizeof(Number); plain.remove_prefix(kLanes * sizeof(Number))) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < kLanes; ++lane) see(lane);
  }
  for (; !plain.empty(); plain.remove_prefix(sizeof(Number))) see(0);
  nans_ += nans;

  Number low = std::ranges::min(lows);
  Number high = std::ranges::max(highs);
  if (low > high) return;
  // The format requires bounds that cover both -0.0 and +0.0.
  if (low == 0) low = -Number{0};
  if (high == 0) high = Number{0};
  range_ = {.least = std::string(BytesOf(std::span(&low, 1))),
            .greatest = std::string(BytesOf(std::span(&high, 1)))};
}

void Bounds::SeeNumbers(std::string_view plain) {
  switch (type_) {
    case parquet::Type::BOOLEAN:
      return See<int8_t>(plain);
    case parquet::Type::INT32:
      return See<int32_t>(plain);
    case parquet::Type::FLOAT:
      return See<float>(plain);
    case parquet::Type::DOUBLE:
      return See<double>(plain);
    default:
      return See<int64_t>(plain);
  }
}

void Bounds::SeeTexts(std::span<const std::string_view> texts) {
  if (texts.empty()) return;
  // The first eight bytes decide most comparisons.
  const auto start_of = [](std::string_view text) {
    if (text.size() >= sizeof(uint64_t)) return std::byteswap(Load<uint64_t>(text.data()));
    uint64_t start = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      start |= uint64_t{static_cast<uint8_t>(text[at])} << (56 - (8 * at));
    }
    return start;
  };
  std::string_view low = range_ ? std::string_view(range_->least) : texts.front();
  std::string_view high = range_ ? std::string_view(range_->greatest) : texts.front();
  uint64_t low_start = start_of(low);
  uint64_t high_start = start_of(high);
  for (const std::string_view text : texts) {
    const uint64_t start = start_of(text);
    if (start <= low_start && text < low) {
      low = text;
      low_start = start;
    }
    if (start >= high_start && text > high) {
      high = text;
      high_start = start;
    }
  }
  // A text that is cut here is still too long for the footer.
  range_ = ChunkStatistics::Range{.least = std::string(low.substr(0, kMaxBoundBytes + 1)),
                                  .greatest = std::string(high.substr(0, kMaxBoundBytes + 1))};
}

ChunkStatistics Bounds::Finish(int64_t nulls) const {
  ChunkStatistics statistics{.nulls = nulls};
  if (type_ == parquet::Type::FLOAT || type_ == parquet::Type::DOUBLE) statistics.nans = nans_;
  if (range_ && std::max(range_->least.size(), range_->greatest.size()) <= kMaxBoundBytes) {
    statistics.range = range_;
  }
  return statistics;
}

}  // namespace rowferry
