import json
import os
import types

T = types.SimpleNamespace(
    pad_share=0.01,
    pad_hits=2.0,
    pad_min=0.1,
    tolerance=1.15,
    size_power=0.3,
    overlap=1.0,
    disp_min_windows=8,
    disp_q=0.95,
    disp_slack=0.0,
    disp_se=0.5,
    disp_windows=16,
    disp_mean=2.0,
    first_rung=10,
    rung_power=1.0,
    rel_power=2.0,
    join=0.25,
    ext_floor=0.0,
    cover=0.6,
    whole=0.02,
    copy_cos=0.6,
    copy_days=3.0,
    stiff=(1.0,),
    min_lift=1.3,
)
vars(T).update(json.loads(os.environ.get("TUNE", "{}")))
