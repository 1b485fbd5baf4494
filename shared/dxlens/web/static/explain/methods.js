const TITLES = {
  feature_permutation: "Feature Permutation",
  integrated_gradients: "Integrated Gradients",
  gradient_shap: "Gradient SHAP",
};

export const methodTitle = (method) => TITLES[method];

/** Each method keeps its colour, dashes and marker, whichever others were asked for. */
export const seriesOf = (method) => Object.keys(TITLES).indexOf(method);
