fn Asin(x: f32) -> f32 {
  let cosine = square_root((1.0 - x) * (1.0 + x));
  return keep_nan(cosine, times_sign_of(slope_angle(abs(x), cosine), x));
}
