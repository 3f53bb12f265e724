fn Mish(x: f32) -> f32 {
  let e = exp(min(x, 20.0));
  let n = e * (e + 2.0);
  return x * select(n / (n + 2.0), 1.0, x > 10.0);
}
