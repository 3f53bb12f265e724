fn Tanh(x: f32) -> f32 {
  let e = expm1(-2.0 * min(abs(x), 16.0));
  let sign_bit = bitcast<u32>(x) & 0x80000000u;
  return keep_nan(x, bitcast<f32>(bitcast<u32>(abs(e / (2.0 + e))) | sign_bit));
}
