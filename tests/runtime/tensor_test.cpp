// Tensors of every dtype and form, to the GPU and back.
#include <rapidcheck/gtest.h>

#include <numeric>

#include "runtime/support.h"

namespace wgk::test {
namespace {

using TensorData = OnDevice;
using Longs = std::vector<int64_t>;
using Bytes = std::vector<uint8_t>;

template <class T>
void expect_round_trips(const Device& gpu) {
  EXPECT_TRUE(rc::check([&](const std::vector<T>& values) {
    const Tensor tensor = upload_list(gpu, values);
    const Tensor copy = gpu.zeros(tensor.dtype(), tensor.shape());
    RC_ASSERT(copy.read<T>() == std::vector<T>(values.size()));
    copy.copy_from(tensor);
    RC_ASSERT(copy.read<T>() == values);
  }));
}

TEST_F(TensorData, LargeCopiesAreExactWithOrWithoutWholePacks) {
  for (const size_t count : {300'000, 300'001}) {
    std::vector<uint32_t> values(count);
    std::iota(values.begin(), values.end(), 0x7f800000U);  // As floats, these would be NaNs.
    const Tensor source = upload_list(gpu, values);
    const Tensor copy = gpu.zeros(source.dtype(), source.shape());
    copy.copy_from(source);
    EXPECT_TRUE(copy.read<uint32_t>() == values);
  }
}

TEST_F(TensorData, AnyValuesComeBackAsTheyWent) {
  expect_round_trips<float>(gpu);
  expect_round_trips<int64_t>(gpu);
  expect_round_trips<uint32_t>(gpu);
  expect_round_trips<int16_t>(gpu);
  expect_round_trips<int8_t>(gpu);
  expect_round_trips<uint8_t>(gpu);
  EXPECT_THAT(gpu.upload(std::array{true, false}, {2}).read<bool>(), ElementsAre(true, false));
  EXPECT_EQ(list<Half>({Half(1), Half(2), Half(3)}).read<Half>()[2].bits, Half(3).bits);
}

TEST_F(TensorData, TransfersOfManyChunksWithARaggedEndAreExact) {
  Bytes values((70 << 20) + 3);
  for (size_t i = 0; i < values.size(); i += 4093) values[i] = static_cast<uint8_t>(i % 251 + 1);
  values.back() = 7;
  EXPECT_TRUE(list(values, {.packed = true}).read<uint8_t>() == values);
}

TEST_F(TensorData, WritesAreOrderedWithCalls) {
  const Kernel twice = kernel_running(gpu, "y[0] = 2 * x[0];",
                                      R"("outputs": {"y": {"dtype": "float32", "shape": [1]}})");
  for (const size_t count : {1, 1 << 20}) {  // A large write takes another path.
    const Tensor x = list(Floats(count, 1));
    const Tensor before = y_of(twice, x);
    x.write(Floats(count, 5));
    EXPECT_THAT(y_of(twice, x).read<float>(), ElementsAre(10));
    EXPECT_THAT(before.read<float>(), ElementsAre(2));
  }
}

TEST_F(TensorData, MisuseIsRefused) {
  const Tensor x = list({1, 2, 3, 4});
  EXPECT_THAT(x.reshape({-1, 2}).shape(), ElementsAre(2, 2));
  EXPECT_FAILS(RequestError, "cannot reshape [4] to [-1, 3]", x.reshape({-1, 3}));
  EXPECT_FAILS(RequestError, "holds float32, and the host data is int32", x.read<int32_t>());
  EXPECT_FAILS(RequestError, "has 4 elements, got 3", x.write(Floats(3)));
  EXPECT_FAILS(RequestError, "has 6 elements, got 4", gpu.upload(Floats(4), {2, 3}));
  EXPECT_FAILS(RequestError, "cannot copy float32 [1] into", x.copy_from(list({1})));
  EXPECT_FAILS(RequestError, "constant", list({1}, {.constant = true}).write(Floats{2}));
  EXPECT_FAILS(RequestError, "empty", Tensor().shape());
  EXPECT_FAILS(RequestError, "maxBufferSize", gpu.zeros(Float32, {(int64_t{1} << 40) + 1}));
}

TEST_F(TensorData, ShadersSeeNarrowTypesAsWords) {
  const auto seen = [&](const Tensor& x) {
    const std::string port =
        R"("inputs": {"x": {"dtype": )" + json_quote(to_string(x.dtype())) + "}}";
    return y_of(kernel_running(gpu, "y[i] = f32(x[i]);", port), x).read<float>();
  };
  EXPECT_THAT(seen(list<int8_t>({-128, 127})), ElementsAre(-128, 127));
  EXPECT_THAT(seen(list<int16_t>({-32768, 5})), ElementsAre(-32768, 5));
  EXPECT_THAT(seen(list<uint8_t>({255, 1}, {.packed = true})), ElementsAre(255, 1));
  EXPECT_THAT(seen(gpu.upload_bytes(Bool, {2}, std::array{std::byte{9}, std::byte{0}})),
              ElementsAre(1, 0));
}

TEST_F(TensorData, APackedPortTakesEitherFormLowByteFirst) {
  const Kernel words = kernel_running(gpu, "y[i] = x[i];",
                                      R"("inputs": {"x": {"dtype": "uint8", "layout": "packed"}},
    "outputs": {"y": {"dtype": "uint32", "shape": [2]}})");
  for (const bool packed : {false, true}) {
    EXPECT_THAT(y_of(words, list<uint8_t>({1, 2, 3, 4, 5}, {.packed = packed})).read<uint32_t>(),
                ElementsAre(0x04030201, 5));
  }
}

TEST_F(TensorData, Int64IsNarrowedAndWidenedAgain) {
  const Longs values{INT32_MIN, -1, INT32_MAX};
  const Kernel narrow = int64_copy(gpu, kAsInt32, kAsInt32);
  const Tensor y = y_of(narrow, list(values));
  EXPECT_EQ(y.read<int64_t>(), values);
  EXPECT_EQ(y_of(int64_copy(gpu, R"("rank": 1)", R"("rank": 1)"), y).read<int64_t>(), values);
  const Tensor wide = gpu.zeros(Int64, {3});
  narrow({{"x", list<int32_t>({INT32_MIN, -1, INT32_MAX})}}, {}, {{"y", wide}});
  EXPECT_EQ(wide.read<int64_t>(), values);
  EXPECT_FAILS(RequestError, "element 1 is 4294967296", y.write(Longs{0, int64_t{1} << 32, 0}));
  EXPECT_EQ(y.read<int64_t>(), values);
}

TEST_F(TensorData, NarrowingIsCheckedOrSaturates) {
  const Tensor x = list<int64_t>({INT64_MIN, -1, int64_t{1} << 32});
  EXPECT_FAILS(RequestError, "x must fit in 32 bits", y_of(int64_copy(gpu, kAsInt32, kAsInt32), x));
  const auto saturated = [&](const std::string& storage) {
    return y_of(int64_copy(gpu, storage + R"(, "narrowing": "saturating")", storage), x)
        .read<int64_t>();
  };
  EXPECT_THAT(saturated(kAsInt32), ElementsAre(INT32_MIN, -1, INT32_MAX));
  EXPECT_THAT(saturated(R"("storage": "uint32")"), ElementsAre(0, 0, UINT32_MAX));
}

TEST_F(TensorData, AConvertedCopyIsMadeOnceForEachChange) {
  const Kernel narrow = int64_copy(gpu, kAsInt32, kAsInt32);
  const Tensor x = list<int64_t>({1});
  EXPECT_EQ(rise_of(&DeviceStats::dispatches, [&] { y_of(narrow, x), y_of(narrow, x); }), 3U);
  x.write(Longs{2});
  EXPECT_THAT(y_of(narrow, x).read<int64_t>(), ElementsAre(2));
  x.copy_from(list<int64_t>({3}));
  EXPECT_THAT(y_of(narrow, x).read<int64_t>(), ElementsAre(3));
}

}  // namespace
}  // namespace wgk::test
