// Tensors, and transforms of their coordinates. No transform moves data: each index adds a multiple of itself to the
// address, and to one coordinate for each padded axis, which says whether the element exists.
#pragma once

#include <tile/core/view.hpp>

namespace tile {

// Where an index leads: an offset in elements, and a coordinate on each padded axis.
template <int Pads> struct tensor_step {
  i64 offset = 0;
  i32 on_padded[greater(Pads, 1)]{};

  constexpr void add(const tensor_step& step, i64 times) {
    offset += step.offset * times;
    for (int p = 0; p < Pads; ++p) on_padded[p] += step.on_padded[p] * static_cast<i32>(times);
  }

  constexpr tensor_step operator*(i64 times) const {
    tensor_step product;
    product.add(*this, times);
    return product;
  }

  constexpr bool operator==(const tensor_step&) const = default;
};

template <int Pads> struct tensor_axis {
  i64 size = 0;
  tensor_step<Pads> step;
};

// Made by tensor_of, and transformed on the host.
template <class T, int Rank, int Pads = 0> struct tensor {
  static constexpr i64 most = (i64{1} << 31) - 1;  // of an axis, and of a matrix's rows or columns

  T* data = nullptr;
  tensor_axis<Pads> axes[Rank]{};
  tensor_step<Pads> origin{};
  u32 unpadded[greater(Pads, 1)]{};  // the length of each padded axis's real part

  template <std::same_as<const T> Const>
  constexpr operator tensor<Const, Rank, Pads>() const {  // NOLINT(google-explicit-constructor)
    return with_rank<Rank, Const>([](int i) { return i; });
  }

  // Axis i of the result is axis order[i].
  tensor permute(const int (&order)[Rank]) const {
    tensor result = *this;
    u32 seen = 0;
    for (int i = 0; i < Rank; ++i) {
      if (order[i] < 0 || order[i] >= Rank || ((seen >> order[i]) & 1U) != 0)
        throw error("permute needs each axis from 0 to ", Rank - 1, " once");
      seen |= 1U << order[i];
      result.axes[i] = axes[order[i]];
    }
    return result;
  }

  // Zeros before and after an axis.
  template <int Axis> tensor<T, Rank, Pads + 1> pad(i64 before, i64 after) const {
    if (before < 0 || after < 0 || before > most || after > most - before - size<Axis>())
      throw error("a padding of ", before, " and ", after, " is negative or too large");
    const auto widen = [](const tensor_step<Pads>& step) {
      tensor_step<Pads + 1> wider{step.offset};
      for (int p = 0; p < Pads; ++p) wider.on_padded[p] = step.on_padded[p];
      return wider;
    };
    tensor<T, Rank, Pads + 1> result{data, {}, widen(origin)};
    for (int i = 0; i < Rank; ++i) result.axes[i] = {axes[i].size, widen(axes[i].step)};
    for (int p = 0; p < Pads; ++p) result.unpadded[p] = unpadded[p];
    result.unpadded[Pads] = static_cast<u32>(size<Axis>());
    result.axes[Axis].size += before + after;
    result.axes[Axis].step.on_padded[Pads] = 1;
    result.origin.add(result.axes[Axis].step, -before);
    return result;
  }

  // An axis becomes two: the places of a sliding window, and the `length` elements in it.
  template <int Axis> tensor<T, Rank + 1, Pads> slide(i64 length, i64 stride = 1, i64 dilation = 1) const {
    if (length < 1 || stride < 1 || dilation < 1 || greater(length, greater(stride, dilation)) > most)
      throw error("a window's length, stride and dilation must be 1 to 2^31 - 1, not ", length, ", ", stride, " and ",
                  dilation);
    const i64 room = size<Axis>() - (length - 1) * dilation;
    tensor<T, Rank + 1, Pads> result = with_rank<Rank + 1>([](int i) { return i <= Axis ? i : i - 1; });
    result.axes[Axis] = {ceil_div(greater<i64>(room, 0), stride), axes[Axis].step * stride};
    result.axes[Axis + 1] = {length, axes[Axis].step * dilation};
    return result;
  }

  // An axis becomes two, the second of size `inner`.
  template <int Axis> tensor<T, Rank + 1, Pads> split(i64 inner) const {
    if (inner < 1 || size<Axis>() % inner != 0) throw error("an axis of ", size<Axis>(), " has no factor ", inner);
    return slide<Axis>(inner, inner);
  }

  // An axis and the next become one. They must follow each other in memory; as_matrix merges any.
  template <int Axis> tensor<T, Rank - 1, Pads> merge() const {
    const i64 inner = size<Axis + 1>();
    if (size<Axis>() > 1 && inner > 1 && axes[Axis].step != axes[Axis + 1].step * inner)
      throw error("axes ", Axis, " and ", Axis + 1, " do not follow each other in memory: merge them with as_matrix");
    auto result = with_rank<Rank - 1>([&](int i) { return i < Axis || (i == Axis && inner == 1) ? i : i + 1; });
    result.axes[Axis].size = count(Axis, Axis + 2);
    return result;
  }

  template <int Axis> constexpr i64 size() const {
    static_assert(Axis >= 0 && Axis < Rank, "The tensor has no such axis.");
    return axes[Axis].size;
  }

  // The product of the sizes of some axes.
  i64 count(int first, int end) const {
    i64 product = 1;
    for (int i = first; i < end; ++i) product = lesser(product * axes[i].size, most + 1);
    if (product > most) throw error("axes ", first, " to ", end - 1, " have more than 2^31 - 1 elements together");
    return product;
  }

 private:
  template <int NewRank, class Element = T, class From>
  constexpr tensor<Element, NewRank, Pads> with_rank(From from) const {
    tensor<Element, NewRank, Pads> result{data, {}, origin};
    for (int i = 0; i < NewRank; ++i) result.axes[i] = axes[from(i)];
    for (int p = 0; p < Pads; ++p) result.unpadded[p] = unpadded[p];
    return result;
  }
};

template <class T, int Rank> tensor<T, Rank> tensor_of(T* data, const i64 (&sizes)[Rank], const i64 (&strides)[Rank]) {
  tensor<T, Rank> result{data};
  for (int i = 0; i < Rank; ++i) {
    if (sizes[i] < 0 || sizes[i] > result.most)
      throw error("axis ", i, " has ", sizes[i], " elements, not 0 to 2^31 - 1");
    result.axes[i] = {sizes[i], {strides[i]}};
  }
  return result;
}

// Packed, with the last axis contiguous.
template <class T, int Rank> tensor<T, Rank> tensor_of(T* data, const i64 (&sizes)[Rank]) {
  i64 strides[Rank];
  u64 stride = 1;
  for (int i = Rank - 1; i >= 0; stride *= sizes[i--]) strides[i] = static_cast<i64>(stride);
  return tensor_of(data, sizes, strides);
}

// For a kernel's check(): throws unless the tensor has these sizes and a contiguous last axis.
template <class T, int Rank>
void check_tensor(std::string_view name, const tensor<T, Rank>& view, const i64 (&sizes)[Rank]) {
  bool is_empty = false;
  for (int i = 0; i < Rank; ++i) {
    const tensor_axis<0>& axis = view.axes[i];
    if (axis.size != sizes[i]) throw error("axis ", i, " of ", name, " has ", axis.size, " elements, not ", sizes[i]);
    is_empty |= axis.size == 0;
  }
  if (is_empty) return;
  for (int i = 0; i < Rank; ++i) {
    const i64 stride = view.axes[i].step.offset;
    const i64 least = std::is_const_v<T> && i < Rank - 1 ? 0 : 1;
    if (sizes[i] > 1 && (stride < least || stride > (i == Rank - 1 ? 1 : (i64{1} << 56) / sizes[i])))
      throw error("axis ", i, " of ", name, " cannot have a stride of ", stride);
  }
  check_matrix(name, matrix<T>{view.data, 1, sizes[Rank - 1]});
}

// Divides numbers below 2^31 by a multiplication (Granlund and Montgomery, 1994).
class divisor {
 public:
  divisor() = default;
  constexpr explicit divisor(u32 value) {
    while ((u64{1} << shift_) < value) ++shift_;
    factor_ = static_cast<u32>(((u64{1} << (32 + shift_)) + value - 1) / value);
  }

  TILE_FN u32 divide(u32 number) const { return (static_cast<u32>((u64{number} * factor_) >> 32) + number) >> shift_; }

 private:
  u32 factor_ = 0;  // less 2^32
  u32 shift_ = 0;
};

// The view that as_matrix gives.
template <class T, int Rank, int Pads, int RowAxes> struct tensor_matrix {
  using value_type = std::remove_const_t<T>;
  static constexpr order storage = row_major;

  tensor<T, Rank, Pads> source;
  i64 rows;
  i64 cols;
  divisor by_size[Rank];

  TILE_FN tensor_step<Pads> row_part(i64 row) const { return follow<0, RowAxes>(source.origin, row); }
  TILE_FN tensor_step<Pads> col_part(i64 col) const { return follow<RowAxes, Rank>({}, col); }

  TILE_FN T* address(const tensor_step<Pads>& row, const tensor_step<Pads>& col) const {
    bool exists = true;
    TILE_UNROLL
    for (int p = 0; p < Pads; ++p) exists &= static_cast<u32>(row.on_padded[p] + col.on_padded[p]) < source.unpadded[p];
    return exists ? source.data + row.offset + col.offset : nullptr;
  }

  TILE_FN bool has_runs(int length) const {
    u64 all = source.origin.offset | source.axes[Rank - 1].size | (reinterpret_cast<u64>(source.data) / sizeof(T));
    TILE_UNROLL
    for (int i = 0; i < Rank - 1; ++i) all |= source.axes[i].step.offset;
    return length == 1 || (all % length == 0 && source.axes[Rank - 1].step == tensor_step<Pads>{1});
  }

  void check(std::string_view name) const {
    bool is_all_padding = false;
    for (int p = 0; p < Pads; ++p) is_all_padding |= source.unpadded[p] == 0;
    if (!is_all_padding) check_matrix(name, matrix<T>{source.data, lesser<i64>(rows, 1), cols});
  }

 private:
  template <int First, int End> TILE_FN tensor_step<Pads> follow(tensor_step<Pads> place, i64 merged) const {
    auto rest = static_cast<u32>(merged);
    TILE_UNROLL
    for (int i = End - 1; i > First; --i) {
      const u32 outer = by_size[i].divide(rest);
      place.add(source.axes[i].step, rest - outer * static_cast<u32>(source.axes[i].size));
      rest = outer;
    }
    place.add(source.axes[First].step, rest);
    return place;
  }
};

// Merges the first RowAxes axes into rows, and the others into columns.
template <int RowAxes, class T, int Rank, int Pads>
tensor_matrix<T, Rank, Pads, RowAxes> as_matrix(const tensor<T, Rank, Pads>& source) {
  static_assert(RowAxes > 0 && RowAxes < Rank, "Give the rows and the columns at least one axis each.");
  tensor_matrix<T, Rank, Pads, RowAxes> view{source, source.count(0, RowAxes), source.count(RowAxes, Rank), {}};
  for (int i = 0; i < Rank; ++i) view.by_size[i] = divisor(static_cast<u32>(greater<i64>(source.axes[i].size, 1)));
  return view;
}

}  // namespace tile
