"""What cuInit makes of CUDA_VISIBLE_DEVICES on a machine with one GPU, as measured under driver 580."""

SEES_IT, NO_DEVICE, INVALID_DEVICE = 0, 100, 101


def mask_table(uuid):
    """The result of cuInit for each mask, where the GPU has this UUID."""
    digits = uuid.removeprefix("GPU-")
    numbers = "0|0,|0,1|0,-1| 0|0 |00|+0|-0|0x0|0.0|0abc|0,abc|0;1|0 1|0,1,0|4294967296"
    uuids = [uuid, uuid[:5], uuid[:12], f"GPU-{digits.upper()}", f"GPU-{digits.replace('-', '')}"]
    uuids += [f"{uuid}xyz", f"{uuid},0", f"0,{uuid}", f"{uuid},GPU-ffffffff", f"MIG-{digits}"]
    hiding = '| |,0|1,0|-1,0|abc|all|none|NoDevFiles|"0"|[0]|GPU-|GPU'
    hiding_uuids = [f"gpu-{digits}", f" {uuid}", f"GPU-ffffffff,{uuid}"]
    # Without its prefix a UUID is read as a number, and one such as 0a1b… is GPU 0.
    if not digits.startswith("0"):
        hiding_uuids.append(digits)
    return {
        **dict.fromkeys(numbers.split("|") + uuids, SEES_IT),
        **dict.fromkeys(hiding.split("|") + hiding_uuids, NO_DEVICE),
        **dict.fromkeys(["0,0", "0, 0", f"{uuid},{uuid}"], INVALID_DEVICE),
    }
