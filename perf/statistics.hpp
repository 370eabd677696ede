#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace breccia::perf {

/// The sample whose `figure` is the median; of two in the middle, the larger.
template <class Sample, class Figure>
Sample median(std::vector<Sample> samples, const Figure& figure) {
  const auto middle = samples.begin() + samples.size() / 2;
  std::nth_element(samples.begin(), middle, samples.end(),
                   [&](const Sample& a, const Sample& b) { return std::invoke(figure, a) < std::invoke(figure, b); });
  return *middle;
}

}  // namespace breccia::perf
