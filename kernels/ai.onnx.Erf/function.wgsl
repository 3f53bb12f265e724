// The polynomial is a minimax fit. A NaN is one on both sides.
fn Erf(x: f32) -> f32 {
  let q = x * x;
  let small = x * (1.12837909 + q * (-0.376119295 + q * (0.11273734 + q * (-0.0263602049 + q * 0.00415878483))));
  return select(small, times_sign_of(1.0 - erfc_of_size(x), x), abs(x) > 0.75);
}
