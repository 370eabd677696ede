// What the fuzzers do with an input. The tests put the seeds and their variations through the same.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace breccia::test {

enum class Reader { text, petsc, dumps, saved };

/// Small valid inputs that between them use every feature of the reader.
std::vector<std::string> seeds(Reader reader);

/// Saves `bytes` as files in the empty `folder`, and reads them in every way. Returns whether they
/// were accepted. Throws unless they are refused with an Error, or give a well-formed matrix that the
/// writers preserve. Where there are several files, a line "==" separates them.
bool check_input(Reader reader, std::string_view bytes, const std::filesystem::path& folder);

}  // namespace breccia::test
