fn Acosh(x: f32) -> f32 {
  let over = x - 1.0;
  // Past 4096 the result is log(2 * x), and the square could overflow.
  let huge = x > 4096.0;
  let excess = select(over + sqrt(over * (x + 1.0)), over, huge);
  return select(log1p(excess) + select(0.0, 0.693147181, huge), nan_from(x), x < 1.0);
}
