fn Asinh(x: f32) -> f32 {
  let size = abs(x);
  // Past 4096 the result is log(2 * size), and the square could overflow.
  let huge = size > 4096.0;
  let excess = select(size + size * size / (1.0 + sqrt(1.0 + size * size)), size - 1.0, huge);
  return times_sign_of(log1p(excess) + select(0.0, 0.693147181, huge), x);
}
