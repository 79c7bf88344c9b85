def reason_to_skip(test):
    return None
