fn Softplus(x: f32) -> f32 {
  let e = exp(-min(abs(x), 128.0));
  let log1p = select(log(1.0 + e), e * (1.0 - e * (0.5 - e * (1.0 / 3 - e / 4))), e < 0.04);
  return keep_nan(x, max(x, 0.0) + log1p);
}

// PyTorch's form, which is x itself where beta * x is past the threshold.
fn ScaledSoftplus(x: f32, beta: f32, threshold: f32) -> f32 {
  return select(Softplus(beta * x) / beta, x, beta * x > threshold);
}
