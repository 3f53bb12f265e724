fn Acos(x: f32) -> f32 {
  let sine = square_root((1.0 - x) * (1.0 + x));
  let acute = slope_angle(sine, abs(x));
  return keep_nan(sine, select(acute, 3.14159265 - acute, x < 0.0));
}
