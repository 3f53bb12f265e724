fn Cosh(x: f32) -> f32 {
  let half = half_exponential(abs(x));
  return half + 0.25 / half;
}
