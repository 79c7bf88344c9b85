#pragma once

#include <string>
#include <vector>

#include "diagnose/finding.hpp"
#include "render/style.hpp"

namespace wg {

std::string describe_finding(const Finding& finding, const Style& style);
std::string findings_json(const std::vector<Finding>& findings, const Inventory& inventory);
// The findings, then a line for each GPU that has no error.
std::string findings_text(const std::vector<Finding>& findings, const Inventory& inventory,
                          const Style& style);

}  // namespace wg
