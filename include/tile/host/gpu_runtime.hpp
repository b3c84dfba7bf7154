#pragma once

#include <arch/core/entry.hpp>
#include <atomic>
#include <memory>
#include <tile/host/gpu_api.hpp>

namespace tile {

namespace detail {

// What is known of a kernel on each device.
struct kernel_record {
  std::atomic<u64> prepared, can_wait;
  std::atomic<int> clusters[64];
};

// Each shared library has its own copy of a kernel, so it must have its own record too.
template <class Program> static kernel_record record_of{};

}  // namespace detail

// One GPU and one of its streams. Launches are ordered on that stream and never synchronize.
class gpu_runtime {
  struct free_in_stream {
    gpu_api::stream stream;
    int index;
    void operator()(void* memory) const {
      const selection selected(index);
      static_cast<void>(TILE_GPU(FreeAsync)(memory, stream));
    }
  };

 public:
  using scratch_memory = std::unique_ptr<void, free_in_stream>;

  static int count() {
    int found = 0;
    if (TILE_GPU(GetDeviceCount)(&found) == TILE_GPU(Success)) return found;
    static_cast<void>(TILE_GPU(GetLastError)());
    return 0;
  }

  explicit gpu_runtime(int index = 0, gpu_api::stream stream = nullptr) : index_(index), stream_(stream) {
    if (index < 0 || index >= count())
      throw error(name(), " does not exist: found ", count(), " ", gpu_api::name,
                  " GPUs. Check the driver, or run in the emulator (the emu preset, or --device emu:gfx942)");
    gpu_api::properties properties{};
    gpu_api::check(TILE_GPU(GetDeviceProperties)(&properties, index), "query the GPU");
    processor_ = gpu_api::processor(properties);
    model_ = properties.name;
    compute_units_ = properties.multiProcessorCount;
    l2_bytes_ = properties.l2CacheSize;
  }

  const std::string& processor() const { return processor_; }
  const std::string& model() const { return model_; }
  std::string name() const { return std::string(gpu_api::name) + ":" + std::to_string(index_); }
  int compute_units() const { return compute_units_; }
  int l2_bytes() const { return l2_bytes_; }
  gpu_api::stream stream() const { return stream_; }
  void use_stream(gpu_api::stream stream) { stream_ = stream; }

  std::string missing_target_advice() const {
    return "if Wavetile supports it, add it to WAVETILE_TARGETS, or to TILE_TARGETS and as " +
           gpu_api::compile_flag(processor_);
  }

  void* allocate(std::size_t bytes) const {
    const selection selected(index_);
    void* memory = nullptr;
    gpu_api::check(TILE_GPU(Malloc)(&memory, bytes), "allocate " + std::to_string(bytes) + " bytes on " + name());
    return memory;
  }

  static void release(void* memory) { static_cast<void>(TILE_GPU(Free)(memory)); }

  // Memory that is allocated and freed in stream order.
  scratch_memory scratch(std::size_t bytes) const {
    const selection selected(index_);
    void* memory = nullptr;
    gpu_api::check(TILE_GPU(MallocAsync)(&memory, bytes, stream_), "allocate scratch memory");
    return {memory, {stream_, index_}};
  }

  // Waits for the stream, so the host's side may be used at once.
  void copy(void* to, const void* from, std::size_t bytes) const {
    const selection selected(index_);
    gpu_api::check(TILE_GPU(MemcpyAsync)(to, from, bytes, TILE_GPU(MemcpyDefault), stream_), "copy");
    synchronize();
  }

  void synchronize() const {
    const selection selected(index_);
    gpu_api::check(TILE_GPU(StreamSynchronize)(stream_), "finish the queued work");
  }

  template <class Program>
  void run(const Program& program, u32 blocks, block_size size = {Program::threads, Program::lds_bytes}) const {
    const selection selected(index_);
    const kernel_entry entry = entry_of<Program>();
    void* arguments[] = {const_cast<Program*>(&program)};
    gpu_api::check(gpu_api::launch<Program>(entry.function, blocks, size, arguments, stream_, entry.can_wait),
                   "launch a kernel");
  }

 protected:
  // Makes a device current for one call, and leaves the caller's choice as it was.
  class selection {
   public:
    explicit selection(int index) : index_(index) {
      gpu_api::check(TILE_GPU(GetDevice)(&previous_), "query the current GPU");
      if (previous_ != index_) gpu_api::check(TILE_GPU(SetDevice)(index_), "select the GPU");
    }
    selection(const selection&) = delete;
    selection& operator=(const selection&) = delete;
    ~selection() {
      if (previous_ != index_) static_cast<void>(TILE_GPU(SetDevice)(previous_));
    }

   private:
    int index_;
    int previous_ = 0;
  };

  int index() const { return index_; }

  struct kernel_entry {
    const void* function;
    bool can_wait;  // for the previous kernel, by itself
  };

  // Prepares the kernel once for each device, where the index allows. The device must be selected.
  template <class Program> kernel_entry entry_of() const {
    const void* const function = reinterpret_cast<const void*>(&arch::entry<Program>);
    auto& [prepared, can_wait, clusters] = detail::record_of<Program>;
    const u64 bit = index_ < 64 ? u64{1} << index_ : 0;
    if ((prepared & bit) == 0) {
      if (prepare(function, Program::threads, Program::lds_bytes)) can_wait |= bit;
      prepared |= bit;
    }
    return {function, (can_wait & bit) != 0};
  }

 private:
  bool prepare(const void* entry, int threads, int lds_bytes) const {
    TILE_GPU(FuncAttributes) attributes{};
    const auto status = TILE_GPU(FuncGetAttributes)(&attributes, entry);
    if (status != TILE_GPU(Success) || attributes.maxThreadsPerBlock < threads) {
      static_cast<void>(TILE_GPU(GetLastError)());
      throw error(name(), " is a ", processor_, ", but this program has no code for it: compile with ",
                  gpu_api::compile_flag(processor_));
    }
    gpu_api::allow_lds(entry, lds_bytes);
    return gpu_api::can_wait_for_kernels(attributes);
  }

  int index_;
  gpu_api::stream stream_;
  std::string processor_;
  std::string model_;
  int compute_units_ = 0;
  int l2_bytes_ = 0;
};

}  // namespace tile
