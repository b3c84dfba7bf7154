#pragma once

#include <initializer_list>

namespace tile {

// A list that can be a template argument. Unused slots stay zero, so equal lists name the same instantiation.
template <class T, int Capacity> struct small_list {
  T items[Capacity]{};
  int size = 0;

  constexpr small_list() = default;
  constexpr small_list(std::initializer_list<T> list) { append(list); }

  constexpr T& operator[](int i) { return items[i]; }
  constexpr const T& operator[](int i) const { return items[i]; }
  constexpr T* begin() { return items; }
  constexpr T* end() { return items + size; }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + size; }

  constexpr void push(T item) { items[size++] = item; }

  template <class Range> constexpr void append(const Range& range) {
    for (const T& item : range) push(item);
  }

  constexpr T take(int index) {
    const T item = items[index];
    for (int i = index; i + 1 < size; ++i) items[i] = items[i + 1];
    items[--size] = T{};
    return item;
  }

  // The index of the first equal item, or -1.
  constexpr int find(const T& item) const {
    for (int i = 0; i < size; ++i)
      if (items[i] == item) return i;
    return -1;
  }

  constexpr bool operator==(const small_list&) const = default;
};

}  // namespace tile
