fn PowWith2(x: f32) -> f32 { return x * x; }
fn PowWith3(x: f32) -> f32 { return x * x * x; }
fn PowWithMinus1(x: f32) -> f32 { return careful_quotient(1.0, x); }
fn PowWithMinus0_5(x: f32) -> f32 { return careful_quotient(1.0, PowWith0_5(x)); }

// Unlike the square root, it is positive for -0 and for minus infinity.
fn PowWith0_5(x: f32) -> f32 { return select(square_root(x), abs(x), is_infinite(x) | (order_of(x) == 0)); }

fn Pow(x: f32, y: f32) -> f32 {
  if (same_bits(y, 2.0)) { return PowWith2(x); }
  let exponent = clamp(y, -0x1p40f, 0x1p40f);
  let whole = exponent == trunc(exponent);
  if ((whole & (y >= -1.0) & (y <= 16.0)) | (y == 0.5) | is_nan(y)) { return simple_power(x, y); }
  let size = abs(x);
  let ordinary = select(real_power(size, exponent), nan_from(x), (x < 0.0) & !whole);
  let limit = select(0.0, infinity_from(x), (size > 1.0) == (y > 0.0));
  let odd = whole & (fract(0.5 * exponent) != 0.0);
  return keep_nan(x, times_sign_of(select(ordinary, limit, (size < 0x1p-126f) | is_infinite(x)), select(1.0, x, odd)));
}

// These are exact wherever the result can be.
fn simple_power(base: f32, exponent: f32) -> f32 {
  if (is_nan(exponent)) { return select(exponent, 1.0, same_bits(base, 1.0)); }
  if (exponent == 0.5) { return PowWith0_5(base); }
  if (exponent == -1.0) { return PowWithMinus1(base); }
  var result = 1.0;
  var square = base;
  for (var left = u32(exponent); left != 0u; left >>= 1u) {
    result *= select(1.0, square, (left & 1u) == 1u);
    square *= square;
  }
  return result;
}

{% if scalar == "f16" %}
// This may lose 8 of an f32's bits, and float16 drops 13.
fn real_power(base: f32, exponent: f32) -> f32 { return exp2(exponent * log2(base)); }
{% else %}
// The exponent magnifies the logarithm's error, so that is carried in two floats.
fn real_power(base: f32, exponent: f32) -> f32 {
  let split = split_near_one(base);
  let below = split.fraction - 1.0;
  let above = split.fraction + 1.0;
  let s = below / above;
  let s_high = leading_half(s);
  // With a short `nearby` in place of the fraction, the products that cancel are exact.
  let nearby = leading_half(above);
  let s_low = fma(-s_high, split.fraction - leading_half(nearby - 1.0), fma(-s_high, nearby, below)) / above;
  // 2 / log(2), in two parts.
  let head = 2.8857421875 * s_high;
  let tail = -0.000352105722 * s_high + 2.88539008 * (s_low + atanh_excess(s));
  let high = leading_half(split.exponent + head + tail);
  return exp2_of_product(exponent, high, fma(2.8857421875, s_high, split.exponent - high) + tail);
}
{% endif %}
