import json
import os
import types

T = types.SimpleNamespace(pad_share=0.01, pad_hits=2.0, pad_min=0.1, tolerance=0.25, tol_hits=40, size_power=0.3, overlap=0.8, small=0.0,
  disp_min_windows=8, disp_sigma=4.0, disp_se=0.25, disp_windows=16, disp_mean=2.0, last_part=0.03,
  full_contrast=0.65, contrast_power=3, first_rung=7, growth=2, rung_power=1.5, rel_power=2.0, join=0.25, ext_floor=0.5, ext_rate=0.5, cover=0.6, whole=0.02, copy_cos=0.6, copy_days=3.0, stiff=(1.0,))
vars(T).update(json.loads(os.environ.get("TUNE", "{}")))
