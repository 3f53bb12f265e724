fn Tan(x: f32) -> f32 {
  let angle = angle_of_size(x);
  return times_sign_of(sine_of(angle, 0u) / sine_of(angle, 1u), x);
}
