#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/examples/waterflood/rock.hpp>
#include <cmath>
#include <cstdint>

namespace breccia::waterflood {

namespace {

// Lengths are in cells.
constexpr int channel_layers = 3;
constexpr double channel_spacing = 15;
constexpr double bend_length = 30;
constexpr double sand_share = 0.4;

// Repeatable random fields with values from -1 to 1, each of which can be evaluated anywhere.
class Noise {
 public:
  Noise(int seed, int field) : key_(mix(mix(seed) + field)) {}

  // Independent from point to point.
  double white(int x, int y, int z) const { return double(mix(mix(mix(key_ + x) + y) + z) >> 11) * 0x1p-52 - 1; }

  // Smooth over a unit of x and y, which are not negative; independent from one z to the next.
  double smooth(double x, double y, int z) const {
    const int i = int(x), j = int(y);
    return blend(blend(white(i, j, z), white(i + 1, j, z), x - i),
                 blend(white(i, j + 1, z), white(i + 1, j + 1, z), x - i), y - j);
  }

 private:
  // A step of the SplitMix64 generator.
  static std::uint64_t mix(std::uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  static double blend(double from, double to, double t) { return from + (to - from) * t * t * (3 - 2 * t); }

  std::uint64_t key_;
};

}  // namespace

Rock generate_rock(const Tile& tile, const Geology& geology) {
  if (!(geology.anisotropy >= 1e-9 && geology.anisotropy <= 1e3))
    fail("the anisotropy is ", geology.anisotropy, ", but must be from 1e-9 to 1000");

  const Noise offset(geology.seed, 0), bends(geology.seed, 1), patches(geology.seed, 2), grain(geology.seed, 3);
  const std::vector<float> blank(tile.extent());
  Rock rock{tile, blank, blank, blank};
  tile.for_each([&](int cell, int x, int y, int z) {
    // Channels are stripes along y that the noise bends, so each runs the length of the field.
    const int storey = z / channel_layers;
    const double stripe =
        x / channel_spacing + offset.white(0, 0, storey) + 0.7 * bends.smooth(x / bend_length, y / bend_length, storey);
    const bool sand = stripe - std::floor(stripe) < sand_share;
    const double quality = patches.smooth(x / 4.0, y / 8.0, z) + 0.4 * grain.white(x, y, z);
    const double log_kx = sand ? 2.5 + quality : -1 + 1.4 * quality;

    rock.kx[cell] = float(std::pow(10.0, log_kx));
    rock.kz[cell] = float(geology.anisotropy * rock.kx[cell]);
    rock.porosity[cell] = float(std::max(0.12 + 0.04 * log_kx, 0.01));
  });
  return rock;
}

}  // namespace breccia::waterflood
