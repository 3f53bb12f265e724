// WGSL's % rounds its quotient, so this divides the mantissas as integers, 8 bits at a time.
fn Fmod(a: f32, b: f32) -> f32 {
  let bits = bitcast<vec2u>(vec2(a, b)) & vec2(0x7fffffffu);
  let exponents = bits >> vec2(23u);
  if (!is_real(a) || is_nan(b) || exponents.y == 0u) { return nan_from(a); }
  if (bits.x < bits.y) { return a; }
  let mantissas = (bits & vec2(0x7fffffu)) | vec2(0x800000u);
  var rest = mantissas.x - select(0u, mantissas.y, mantissas.x >= mantissas.y);
  for (var left = i32(exponents.x - exponents.y); left > 0; left -= 8) {
    rest = (rest << u32(min(left, 8))) % mantissas.y;
  }
  return times_sign_of(f32(rest) * 0x1p-23f * bitcast<f32>(exponents.y << 23u), a);
}

fn Mod(a: f32, b: f32) -> f32 {
  let rest = Fmod(a, b);
  if (order_of(rest) == 0) { return times_sign_of(0.0, b); }
  return select(rest, rest + b, (order_of(rest) < 0) != (order_of(b) < 0));
}
