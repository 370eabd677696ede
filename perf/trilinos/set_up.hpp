#pragma once

#include <breccia/perf/contender.hpp>
#include <string>
#include <vector>

namespace breccia::perf {

/// One entrant for each sublist of an XML file like set-ups.xml, or for those in `names`, unless that is empty.
std::vector<Entrant> read_set_ups(const std::string& file, const std::string& names);

}  // namespace breccia::perf
