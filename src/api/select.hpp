#pragma once

#include "placement/place.hpp"
#include "whichgpu/select.h"

struct whichgpu_selection {
    wg::selecting::Selection wanted;
};

namespace wg::api {

void keep_until_exit(reserve::Placement placement);

}  // namespace wg::api
