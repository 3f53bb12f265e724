#include "ort/provider.h"

#include <charconv>
#include <cstring>
#include <list>
#include <sstream>

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"
#include "graph/claims.h"
#include "graph/table.h"
#include "ort/import.h"
#include "ort/memory.h"

namespace wgk::ort {
namespace {

constexpr int kReportVersion = 1;

/// From the session's options. docs/onnxruntime.md describes them.
struct Settings {
  explicit Settings(const OrtSessionOptions* options) {
    const auto entry = [&](const char* key) {
      return Ort::ConstSessionOptions(options).GetConfigEntryOrDefault(key, "");
    };
    adapter = entry("ep.wgk.adapter");
    cpu_fallback = entry("session.disable_cpu_ep_fallback") != "1";
    std::istringstream lines(entry("ep.wgk.packages"));
    for (std::string line; std::getline(lines, line);) packages.push_back(line);
    if (const std::string text = entry("ep.wgk.max_plans"); !text.empty()) {
      const char* end = text.data() + text.size();
      const auto [stop, error] = std::from_chars(text.data(), end, max_plans);
      if (error != std::errc() || stop != end || max_plans == 0) {
        fail<RequestError>("max_plans must be a positive integer, got {}", json_quote(text));
      }
    }
  }

  std::string adapter;
  std::vector<std::string> packages;
  size_t max_plans = graph::Executable::kDefaultSchedules;
  bool cpu_fallback = true;
};

/// What ONNX Runtime sees as one node.
struct Partition : OrtNodeComputeInfo {
  Partition(DeviceRef on, std::unique_ptr<graph::Executable> loaded)
      : OrtNodeComputeInfo{ORT_API_VERSION}, device(std::move(on)), executable(std::move(loaded)) {
    CreateState = [](OrtNodeComputeInfo*, OrtNodeComputeContext*, void** state) -> OrtStatus* {
      *state = nullptr;
      return nullptr;
    };
    ReleaseState = [](OrtNodeComputeInfo*, void*) {};
    Compute = [](OrtNodeComputeInfo* self, void*, OrtKernelContext* context) {
      return guarded([&] { static_cast<Partition*>(self)->run(Ort::KernelContext(context)); });
    };
  }

  /// An output's place then stands for its tensor, so nothing is copied. A place that is an input
  /// too, as a cache may be, gives its tensor over to be updated.
  void run(const Ort::KernelContext& context) {
    const std::scoped_lock lock(mutex);
    Memory& memory = Memory::of_process();
    graph::Run run{.donors = donors};  // As in the last run, since each choice has its own plan.
    std::unordered_map<const void*, size_t> resident;
    for (size_t i = 0; i < context.GetInputCount(); ++i) {
      const Place place(context.GetInput(i));
      if (run.inputs.emplace_back(memory.feed(place, device)).tensor)
        resident[place.bytes.data()] = i;
    }
    std::vector<Place> places;
    donors.clear();
    for (const Shape& shape : executable->output_shapes(run)) {
      const Place& place = places.emplace_back(context.GetOutput(places.size(), shape));
      const auto same = resident.find(place.bytes.data());
      donors.push_back(same != resident.end() ? std::optional(same->second) : std::nullopt);
    }
    run.donors = donors;
    const graph::Staged staged = executable->run(run);
    for (size_t i = 0; i < places.size(); ++i)
      memory.assign(places[i], device, staged.result(i).tensor);
  }

  DeviceRef device;
  std::unique_ptr<graph::Executable> executable;
  std::mutex mutex;
  std::vector<std::optional<size_t>> donors;
};

void fuse_nodes(OrtEpGraphSupportInfo* support, const OrtGraph* graph,
                const std::vector<size_t>& group) {
  const std::vector<Ort::ConstNode> nodes = Ort::ConstGraph(graph).GetNodes();
  std::vector<const OrtNode*> members(group.size());
  std::ranges::transform(group, members.begin(), [&](size_t i) { return nodes[i]; });
  const OrtNodeFusionOptions options{.ort_version_supported = ORT_API_VERSION,
                                     .drop_constant_initializers = true};
  Ort::ThrowOnError(ep_api().EpGraphSupportInfo_AddNodesToFuse(support, members.data(),
                                                               members.size(), &options));
}

class Provider : public ProviderBase {
 public:
  Provider(Settings settings, const OrtLogger* logger)
      : settings_(std::move(settings)),
        logger_(logger),
        session_(std::make_shared<Session>(settings_.adapter)),
        catalog_(std::make_shared<graph::Catalog>(std::bind_front(&Device::kernel, device()),
                                                  settings_.packages)) {
    Session::set_current(session_);
    if (device().info().is_software()) {
      warn(fmt::format("running on the software adapter {}, not on a GPU, so this will be slow",
                       device().info().name));
    }
    GetCapability = [](OrtEp* self, const OrtGraph* graph,
                       OrtEpGraphSupportInfo* support) noexcept {
      return guarded([&] { of(self).choose_nodes(graph, support); });
    };
    Compile = [](OrtEp* self, const OrtGraph** graphs, const OrtNode** fused, size_t count,
                 OrtNodeComputeInfo** partitions, OrtNode**) noexcept {
      return guarded([&] {
        for (size_t i = 0; i < count; ++i) partitions[i] = &of(self).compile(graphs[i], fused[i]);
      });
    };
    OnRunStart = [](OrtEp* self, const OrtRunOptions*) noexcept {
      return guarded([&] { of(self).set_running(true); });
    };
    OnRunEnd = [](OrtEp* self, const OrtRunOptions*, bool) noexcept {
      return guarded([&] { of(self).set_running(false); });
    };
    Sync = [](OrtEp* self) noexcept { return guarded([&] { of(self).device().wait(); }); };
    SetDynamicOptions = [](OrtEp* self, const char* const* keys, const char* const* values,
                           size_t count) noexcept {
      return guarded([&] {
        for (size_t i = 0; i < count; ++i) of(self).set_option(keys[i], values[i]);
      });
    };
  }

 private:
  static Provider& of(OrtEp* self) { return *static_cast<Provider*>(self); }
  const Device& device() const { return *session_->device; }

  void warn(const std::string& message) const {
    ORT_CXX_LOG(logger_, ORT_LOGGING_LEVEL_WARNING, ("wgk: " + message).c_str());
  }

  void choose_nodes(const OrtGraph* ort_graph, OrtEpGraphSupportInfo* support) {
    const Ort::ConstGraph source(ort_graph);
    const graph::Model model = import_graph(ort_graph);
    const graph::Greed greed = !settings_.cpu_fallback             ? graph::Greed::All
                               : source.GetParentNode() == nullptr ? graph::Greed::WholeModel
                                                                   : graph::Greed::WhatPays;
    graph::Claims claims = graph::claim(model, *catalog_, greed);
    for (const std::vector<size_t>& group : claims.groups) fuse_nodes(support, ort_graph, group);

    if (!settings_.cpu_fallback) {
      // ONNX Runtime's own error, when it may not fall back, names no node.
      for (const auto& [node, op, reason] : claims.declined) {
        warn(fmt::format("leaving the node {} ({}) to the CPU: {}", node, op, reason));
      }
    } else if (!claims.declined.empty() && greed == graph::Greed::WholeModel &&
               !std::exchange(has_warned_, true)) {
      warn(graph::summary_of(claims.declined, model.nodes.size()));
    }
    // ONNX Runtime asks about a graph several times as it rewrites it.
    std::string key = source.GetName();
    for (const graph::ValueId output : model.outputs) add_to_key(key, model.values[output].name);
    declined_[key] = std::move(claims.declined);
  }

  Partition& compile(const OrtGraph* graph, const OrtNode* fused) {
    return partitions_.emplace_back(
        session_->device, graph::Executable::load(runtime::Access::state(device()), catalog_,
                                                  import_graph(graph, fused), settings_.max_plans));
  }

  void set_running(bool running) {
    Session::set_current(session_);
    const std::scoped_lock lock(session_->mutex);
    session_->is_running = running;
    if (running) session_->traffic = {};
  }

  /// The one call that every language's session passes on to its providers. It has no result, so
  /// the answer goes into a file.
  void set_option(std::string_view key, const char* value) {
    const bool timed = key == "ep.wgk.profile";
    if (!timed && key != "ep.wgk.report") return;
    write_file(std::u8string(value, value + std::strlen(value)), report(timed).dump());
  }

  Json traffic(Session::Direction direction) const {
    const std::scoped_lock lock(session_->mutex);
    const auto [copies, bytes, microseconds] = session_->traffic.at(direction);
    return Json::object({{"copies", copies}, {"bytes", bytes}, {"host_us", microseconds}});
  }

  Json report(bool timed) {
    const DeviceStats stats = device().stats();
    Json cpu_nodes = Json::list();
    for (const auto& [graph, nodes] : declined_) {
      for (const auto& [node, op, reason] : nodes) {
        cpu_nodes.push(Json::object({{"node", node}, {"op", op}, {"reason", reason}}));
      }
    }
    Json partitions = Json::list();
    for (const Partition& partition : partitions_)
      partitions.push(partition.executable->describe(timed));
    Json json = Json::object({{"version", kReportVersion},
                              {"device", Json::object({{"name", device().info().name},
                                                       {"kind", device().info().kind},
                                                       {"live_bytes", stats.live_bytes},
                                                       {"allocations", stats.allocations},
                                                       {"pipelines", stats.pipelines},
                                                       {"dispatches", stats.dispatches},
                                                       {"submissions", stats.submissions}})},
                              {"cpu_nodes", std::move(cpu_nodes)},
                              {"uploads", traffic(Session::kUp)},
                              {"downloads", traffic(Session::kDown)}});
    if (timed) json.add("table", graph::table_of(partitions.items(), &json));
    json.add("partitions", std::move(partitions));
    return json;
  }

  Settings settings_;
  Ort::Logger logger_;
  std::shared_ptr<Session> session_;
  std::shared_ptr<graph::Catalog> catalog_;
  std::list<Partition> partitions_;
  std::map<std::string, std::vector<graph::Declined>> declined_;
  bool has_warned_ = false;
};

/// Claims one node, so that it is asked to compile.
struct Failed : ProviderBase {
  explicit Failed(std::exception_ptr error) : cause(std::move(error)) {
    GetCapability = [](OrtEp*, const OrtGraph* graph, OrtEpGraphSupportInfo* support) noexcept {
      return guarded([&] {
        if (!Ort::ConstGraph(graph).GetNodes().empty()) fuse_nodes(support, graph, {0});
      });
    };
    Compile = [](OrtEp* self, const OrtGraph**, const OrtNode**, size_t, OrtNodeComputeInfo**,
                 OrtNode**) noexcept {
      return guarded([&] { std::rethrow_exception(static_cast<Failed*>(self)->cause); });
    };
  }

  std::exception_ptr cause;
};

}  // namespace

ProviderBase* new_provider(const OrtSessionOptions* options, const OrtLogger* logger) {
  try {
    return new Provider(Settings(options), logger);
  } catch (const Error&) {
    return new Failed(std::current_exception());
  }
}

}  // namespace wgk::ort
