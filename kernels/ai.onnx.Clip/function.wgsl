fn Clip(x: f32, low: f32, high: f32) -> f32 {
  let any_nan = is_nan(low) | is_nan(high) | is_nan(x);
  return select(min(max(x, low), high), nan_from(low), any_nan);
}

// Numbers are never NaN, and not testing them saves a fused convolution up to 7%.
fn ClipByNumbers(x: f32, low: f32, high: f32) -> f32 { return keep_nan(x, min(max(x, low), high)); }

// An absent bound is not an infinite one, which fast math may assume away.
fn ClipLow(x: f32, low: f32) -> f32 {
  return select(max(x, low), nan_from(low), is_nan(low) | is_nan(x));
}

fn ClipHigh(x: f32, high: f32) -> f32 {
  return select(min(x, high), nan_from(high), is_nan(high) | is_nan(x));
}

fn Identity(x: f32) -> f32 { return x; }
