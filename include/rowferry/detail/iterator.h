#pragma once

#include <cstddef>
#include <iterator>
#include <optional>

namespace rowferry::detail {

/// Makes a class whose Next() gives an optional `Item` a range for one pass.
template <typename Derived, typename Item>
class OnePass {
 public:
  class Iterator {
   public:
    using value_type = Item;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Derived& source) : source_(&source), item_(source.Next()) {}

    const Item& operator*() const { return *item_; }
    const Item* operator->() const { return &*item_; }
    Iterator& operator++() {
      item_ = source_->Next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !item_; }

   private:
    Derived* source_;
    std::optional<Item> item_;
  };

  Iterator begin() { return Iterator(static_cast<Derived&>(*this)); }
  std::default_sentinel_t end() { return {}; }

 private:
  friend Derived;
  OnePass() = default;
};

}  // namespace rowferry::detail
