fn Div(a: f32, b: f32) -> f32 {
  // A GPU multiplies by 1 / b, which it would flush to 0 for the largest b.
  let scale = select(1.0, 0.25, abs(b) > 0x1p126f);
  return (a * scale) / (b * scale);
}
