"""What the plugin reads from a kernel's declaration."""

from clang_support import PluginTest, device_pass
from support import FILL, PRELUDE, RACE


def offsets(entries):
    return {entry["name"]: entry["offset"] for entry in entries}


class ManifestTest(PluginTest):
    def test_parameters_follow_the_device_layout(self):
        kernel = self.kernel("""
            /// First line.
            /// Second line.
            [[oxide::kernel]] void k(bool flag, Slice<const f16> in, short n, double, DisjointSlice<Float4> out,
                                     Slice<DeviceAtomicU32> counts, MdSlice<const float, 2> grid,
                                     TmaDescriptor<const float, 32> tensor) {}""")
        self.assertEqual(kernel["doc"], "First line.\nSecond line.")
        self.assertEqual(
            [(p["name"], p["kind"], p["type"], p["access"], p["offset"], p["size"]) for p in kernel["params"]],
            [
                ("flag", "value", "bool", None, 0, 1),
                ("in", "slice", "oxide::f16", "read", 8, 16),
                ("n", "value", "short", None, 24, 2),
                ("arg3", "value", "double", None, 32, 8),
                ("out", "disjoint_slice", "oxide::CuSimd<float, 4>", "write", 40, 16),
                ("counts", "slice", "unsigned int", "write", 56, 16),
                ("grid", "view", "oxide::MdSlice<const float, 2>", "read", 72, 32),
                ("tensor", "tma", "oxide::TmaDescriptor<const float, 32>", "read", 128, 128),
            ],
        )
        self.assertEqual(offsets(kernel["scalars"])["grid.extent(1)"], 96)
        self.assertEqual(offsets(kernel["regions"]), {"in": 8, "out": 40, "counts": 56, "grid": 72, "tensor": 128})

    def test_members_and_captures_are_found_at_any_depth(self):
        kernel = self.kernel("""
            struct Base { int rows; };
            struct Batch : Base { unsigned char sizes[2]; Slice<float> parts[2]; };
            template <class F> [[oxide::kernel]] void apply(Batch batch, F f) {}
            void host(Slice<const int> keys, long bias) {
              auto f = [bias, keys] { return keys.len() + bias; };
              [[maybe_unused]] auto kernel = apply<decltype(f)>;
            }""")
        self.assertEqual(offsets(kernel["regions"]), {"batch.parts[0]": 8, "batch.parts[1]": 24, "f.keys": 48})
        scalars = offsets(kernel["scalars"])
        self.assertEqual([scalars[name] for name in ("batch.rows", "batch.sizes[1]", "f.bias")], [0, 5, 40])

    def test_names_never_clash(self):
        kernel = self.kernel("""
            template <class... T> [[oxide::kernel]] void k(int shared_mem_bytes, T... rest) {}
            [[oxide::kernel]] constexpr auto two = k<int, int>;""")
        self.assertEqual([p["name"] for p in kernel["params"]], ["shared_mem_bytes_1", "rest", "rest_1"])

    def test_types_name_their_headers(self):
        self.write("shape.hpp", "namespace geo { enum class Axis : char { X }; struct Shape { Axis axis; int n; }; }")
        manifest = self.manifest("""#include "shape.hpp"
            /// The stencil.
            Constant<geo::Shape[3]> shapes;
            [[oxide::kernel]] void k(Slice<const geo::Shape> in) {}""")
        self.assertEqual(
            [(t["name"], t["header"], t["size"], offsets(t["fields"])) for t in manifest["types"]],
            [("geo::Axis", "./shape.hpp", 1, {}), ("geo::Shape", "./shape.hpp", 8, {"axis": 0, "n": 4})],
        )
        (constant,) = manifest["constants"]
        self.assertEqual(
            [constant[key] for key in ("doc", "type", "count", "size")], ["The stencil.", "geo::Shape", 3, 24]
        )

    def test_expects_is_read_through_accessors_and_constants(self):
        kernel = self.kernel("""
            constexpr int kTile = 1 << 4;
            struct Shape { int rows, columns; constexpr int area() const { return rows * columns; } };
            constexpr bool divides(int part, std::size_t whole) { return whole % part == 0; }
            [[oxide::kernel]] void k(Slice<const float> in, Shape shape, MdSlice<const int, 2> table, int flag) {
              const auto count = in.len();
              expects(count == std::size_t(shape.area()));
              expects(divides(kTile, table.extent(1)) || !flag);
              expects(thread::blockDim_x() <= DynamicSharedArray<float>::len() && shape.rows > -1);
            }""")
        self.assertEqual(
            kernel["contract"]["expects"],
            [
                "in.len() == shape.rows * shape.columns",
                "table.extent(1) % 16 == 0 || !(flag != 0)",
                "blockDim.x <= shared_mem_bytes / 4 && shape.rows > -1",
            ],
        )

    def test_exports_have_their_own_names_and_shapes(self):
        source = """
            /// Of the template.
            template <int N> [[oxide::kernel, oxide::block(N, 2), oxide::cluster_launch(N / 32)]] void k() {}
            namespace sizes {
            [[oxide::kernel]] constexpr auto small = k<32>;
            /// Of the export.
            [[oxide::kernel]] constexpr auto large = &k<128>;
            }
            [[oxide::kernel, oxide::launch_bounds(256, 2)]] void bounded() {}"""
        small, large, bounded = self.manifest(source, "-Wall", "-Werror")["kernels"]
        self.assertEqual(
            (small["name"], small["doc"], small["cluster"]), ("sizes::small", "Of the template.", [1, 1, 1])
        )
        self.assertEqual((large["doc"], large["contract"]["block"]), ("Of the export.", [128, 2, 1]))
        self.assertEqual(bounded["launch_bounds"], {"max_threads": 256, "min_blocks": 2})
        ptx = self.execute(*device_pass(), "-S", "-o-", "kernels.cu")
        for directive in (".reqntid 128, 2", ".reqnctapercluster 4", ".maxntid 256", ".minnctapersm 2"):
            self.assertIn(directive, ptx)

    def test_only_the_users_own_trust_changes_the_verdict(self):
        kernels = self.manifest("""
            extern "C" [[oxide::device, oxide::pure]] int elsewhere(int);
            [[oxide::device]] void helper(Slice<int> out) { [[oxide::unsafe("say \\"why\\"")]] out[0] = 1; }
            [[oxide::kernel]] void own(Slice<int> out) { helper(out); }
            [[oxide::kernel]] void believed(int n) { elsewhere(n); }
            [[oxide::kernel]] void library() { wgmma::wgmma_fence(); }""")["kernels"]
        self.assertEqual([kernel["verdict"] for kernel in kernels], ["trusted", "trusted", "proved"])
        self.assertEqual([kernel["unsafe"] for kernel in kernels], [[{"line": 5, "reason": 'say "why"'}], [], []])

    def test_same_bytes_at_every_optimisation_level(self):
        self.manifest(FILL)
        first = self.read("kernels.json")
        self.execute(*device_pass(), "-O3", "-S", "-fplugin-arg-oxide-manifest=again.json", "kernels.cu")
        self.assertEqual(self.read("again.json"), first)

    def test_a_failed_build_leaves_no_manifest(self):
        self.manifest(FILL)
        self.diagnose(RACE, "-fplugin-arg-oxide-manifest=kernels.json")
        self.assertEqual(self.listing("."), ["kernels.cu"])

    def test_a_manifest_that_cannot_be_written_is_an_error(self):
        self.write("kernels.cu", PRELUDE + FILL)
        flags = ("-fsyntax-only", "-fplugin-arg-oxide-manifest=missing/k.json", "kernels.cu")
        self.assertIn("cannot write manifest 'missing/k.json'", self.execute(*device_pass(), *flags, status=1))
