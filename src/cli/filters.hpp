#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "query/machine.hpp"
#include "select/masks.hpp"
#include "select/selection.hpp"

// What `pick` and `run` have in common.
namespace wg::cli {

// The filters, followed by the command's own options.
std::vector<Option> filters_and(std::vector<Option> own);

Result<select::Selection> selection_from(const Arguments& arguments);
MaskSpelling spelling_from(const Arguments& arguments);

// Warns of each last resort among the chosen GPUs, and gives a rank its warning, if it has one.
void warn_of_choice(const Machine& machine, const select::Selection& selection,
                    const std::vector<std::string>& ids, const std::string& rank_warning);

}  // namespace wg::cli
