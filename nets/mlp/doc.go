// Package mlp implements multilayer perceptrons that classify or predict numbers: one large net, or many
// small ones trained together from different starting weights.
//
// The defaults are those of scikit-learn's MLPClassifier, on standardised features, but a [Search] chooses the number
// of epochs. [Squared] loss, sigmoid activation, [SGD] and a [FullBatch] give the classical batch backpropagation.
//
// One seed on one device gives the same model, bit for bit.
package mlp
