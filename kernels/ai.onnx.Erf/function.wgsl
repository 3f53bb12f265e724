fn Erf(x: f32) -> f32 {
  let q = x * x;
  let tail = 0.11283792 + q * (-0.026866171 + q * 0.0052239776);
  let series = x * (1.1283792 + q * (-0.37612639 + q * tail));
  return keep_nan(x, select(sign(x) * (1.0 - erfc_of_size(x)), series, abs(x) < 0.4));
}
