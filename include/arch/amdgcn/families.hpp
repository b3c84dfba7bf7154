#pragma once

namespace tile::arch {

enum class family { cdna1, cdna2, cdna3, cdna4, rdna2, rdna3, rdna4, gfx125 };

template <class Target, family First, family Last = First>
concept in_families = Target::family >= First && Target::family <= Last;

template <class Target>
concept cdna = in_families<Target, family::cdna1, family::cdna4>;
template <class Target>
concept cdna1_to_2 = in_families<Target, family::cdna1, family::cdna2>;
template <class Target>
concept cdna2_onwards = in_families<Target, family::cdna2, family::cdna4>;
template <class Target>
concept cdna3_onwards = in_families<Target, family::cdna3, family::cdna4>;
template <class Target>
concept cdna3 = in_families<Target, family::cdna3>;
template <class Target>
concept cdna4 = in_families<Target, family::cdna4>;
template <class Target>
concept rdna2 = in_families<Target, family::rdna2>;
template <class Target>
concept rdna3 = in_families<Target, family::rdna3>;
template <class Target>
concept rdna4 = in_families<Target, family::rdna4>;
template <class Target>
concept gfx125 = in_families<Target, family::gfx125>;

}  // namespace tile::arch
