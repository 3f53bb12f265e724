fn HardSigmoid(x: f32, alpha: f32, beta: f32) -> f32 {
  let line = alpha * x + beta;
  return keep_nan(line, saturate(line));
}
