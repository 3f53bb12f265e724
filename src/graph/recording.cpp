#include "graph/recording.h"

#include <deque>

#include "base/fail.h"
#include "graph/calls.h"
#include "graph/chain.h"
#include "graph/passes.h"

namespace wgk::graph {

using runtime::Access;

/// Calls write into tensors, and a model's values never change. So each write gives a new value,
/// and the last value of each tensor that anyone can still read is an output, bound to that tensor.
class Recording::Listener final : public runtime::Recorder {
 public:
  Listener(Recording& recording, Catalog& catalog)
      : Recorder(*recording.device_), recording_(recording), catalog_(catalog) {}

  void made(const Tensor& tensor, Origin origin) override {
    Track& track = track_of(tensor);
    track.origin = origin;
    if (origin == Origin::Upload) return;
    track.kept = {};
    if (origin == Origin::Zeros) {
      model().nodes.push_back({{"zeros"}, kZerosOp, 0, {}, {write(tensor)}});
    } else {
      recording_.device_->gpu.mark_uncomputed(Access::storage(tensor)->lease->buffer(),
                                              "its graph has not been replayed yet");
    }
  }

  void called(const Kernel& kernel, const plan::Request& request, const plan::Plan& plan,
              std::span<const Tensor> tensors) override {
    Node node = new_call(catalog_.op_of(kernel), {std::to_string(++calls_)}, request.attributes);
    PackageCall& call = *node.call;
    call.args = request.args;
    call.tunables = request.tunables;
    call.variant = request.variant;
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      if (tensors[port]) node.inputs[port] = read(tensors[port]);
    }
    for (size_t port = 0; port < tensors.size(); ++port) {
      if (!tensors[port] ||
          !(call.op->manifest().ports[port].is_output || plan.resource(port).written))
        continue;
      call.output_ports.push_back(port);
      node.outputs.push_back(write(tensors[port]));
    }
    add(std::move(node));
  }

  void copied(const Tensor& from, const Tensor& to) override {
    const ValueId value = read(from);
    assign(to, reshaped(value, to.shape()));
  }

  /// Adds another recording's calls.
  void splice(const Recording& other) {
    const Model& source = other.calls_;
    std::vector<ValueId> ids;
    for (const ValueInfo& info : source.values) {
      ids.push_back(model().add_value(""));
      model().values.back() = info;
    }
    for (size_t i = 0; i < source.inputs.size(); ++i) {
      ids[source.inputs[i]] = read(other.run_.inputs[i].tensor);
    }
    for (Node node : source.nodes) {
      for (auto* values : {&node.inputs, &node.outputs}) {
        for (ValueId& value : *values) value = value == kAbsent ? value : ids[value];
      }
      node.steps.clear();
      add(std::move(node));
    }
    for (size_t i = 0; i < source.outputs.size(); ++i) {
      assign(other.run_.into[i], ids[source.outputs[i]]);
    }
  }

  /// Once the recorded function has returned, and dropped what it is going to.
  void finish() {
    for (Track& track : tracks_) {
      const auto storage = track.storage.lock();
      if (!storage || !track.written) continue;
      const Tensor tensor = Access::tensor(storage, model().facts(track.value).shape);
      model().outputs.push_back(track.value);
      recording_.run_.into.push_back(tensor);
      // What the function uploads, it would upload afresh each time that it ran.
      if (track.origin == Origin::Upload && track.input) {
        Tensor& input = recording_.run_.inputs[*track.input].tensor;
        const Tensor original = std::exchange(
            input,
            Access::new_tensor(recording_.device_, storage->dtype, storage->form, input.shape()));
        input.copy_from(original);
      }
    }
  }

 private:
  struct Track {
    std::weak_ptr<runtime::Storage> storage;
    Tensor
        kept;  // Unless it was made here by a call: then the caller's dropping it means something.
    std::optional<Origin> origin;
    ValueId value = kAbsent;
    std::optional<size_t> input;
    bool written = false;
  };

  Model& model() { return recording_.calls_; }

  Track& track_of(const Tensor& tensor) {
    const std::shared_ptr<runtime::Storage>& storage = Access::storage(tensor);
    const auto [entry, is_new] = by_storage_.try_emplace(storage->id, tracks_.size());
    if (!is_new) return tracks_[entry->second];
    // A host program may have wrapped one buffer twice, or one that wgk lent it.
    const auto [twin, is_first] = by_buffer_.try_emplace(storage->lease->handle(), tracks_.size());
    if (const auto other = is_first ? nullptr : tracks_[twin->second].storage.lock()) {
      if (other->dtype != storage->dtype || other->count != storage->count) {
        throw RequestError("cannot record tensors of different dtypes or sizes over one buffer");
      }
      return tracks_[entry->second = twin->second];
    }
    twin->second = tracks_.size();
    return tracks_.emplace_back(Track{storage, tensor});
  }

  ValueId new_value(DType dtype, const Shape& shape) {
    const ValueId value = model().add_value("a recorded tensor", {dtype, shape});
    model().values[value].facts = {dtype, shape};
    return value;
  }

  ValueId reshaped(ValueId value, const Shape& shape) {
    if (model().facts(value).shape == shape) return value;
    const ValueId view = new_value(model().facts(value).dtype, shape);
    model().nodes.push_back(
        {{"reshape"}, "ai.onnx.Reshape", 0, {value}, {view}, {{"shape", shape}, {"allowzero", 1}}});
    return view;
  }

  ValueId read(const Tensor& tensor) {
    Track& track = track_of(tensor);
    if (track.value == kAbsent) {
      track.value = new_value(tensor.dtype(), tensor.shape());
      if (tensor.is_constant()) {
        model().values[track.value].constant =
            std::make_shared<const Constant>(Constant{.tensor = tensor});
      } else {
        track.input = model().inputs.size();
        model().inputs.push_back(track.value);
        recording_.run_.inputs.push_back({tensor.dtype(), tensor.shape(), tensor});
      }
    }
    return reshaped(track.value, tensor.shape());
  }

  void assign(const Tensor& tensor, ValueId value) {
    Track& track = track_of(tensor);
    track.value = value;
    track.written = true;
  }

  ValueId write(const Tensor& tensor) {
    const ValueId value = new_value(tensor.dtype(), tensor.shape());
    assign(tensor, value);
    return value;
  }

  void add(Node node) {
    if (node.call && node.call->op->bundled && node.op == kChainOp) {
      node.steps = steps_of_call(model(), node);
    } else if (node.call) {
      note_if_scalar_step(model(), node);
    }
    model().nodes.push_back(std::move(node));
  }

  Recording& recording_;
  Catalog& catalog_;
  size_t calls_ = 0;
  std::deque<Track> tracks_;
  std::unordered_map<uint64_t, size_t> by_storage_;
  std::unordered_map<const void*, size_t> by_buffer_;
};

Recording::Recording(std::shared_ptr<runtime::DeviceState> device,
                     const std::shared_ptr<Catalog>& catalog, const std::function<void()>& calls)
    : device_(std::move(device)) {
  Listener listener(*this, *catalog);
  listener.listen_to(calls);
  listener.finish();
  // Nothing is pruned: whoever records a call whose result goes nowhere is timing it.
  Model fused = calls_;
  fuse(fused, *catalog);
  executable_ = std::make_unique<Executable>(device_, catalog, std::move(fused));
  staged_ = executable_->stage(run_);
}

void Recording::replay() const {
  if (runtime::Recorder* recorder = runtime::Recorder::on(*device_)) {
    return static_cast<Listener*>(recorder)->splice(*this);
  }
  staged_.queue(device_->gpu, gpu::Start::Whole);
}

}  // namespace wgk::graph
